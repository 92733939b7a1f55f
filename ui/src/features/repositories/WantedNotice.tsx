import { useMutation } from "@tanstack/react-query";

import { client } from "../../api/client";
import { engine, type Wanted } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { showError } from "../../components/toasts";
import { startRepair } from "../activity/repairs";

/** Asks for what the tests need and the sandbox keeps out. */
export function WantedNotice({ path, wanted }: { path: string; wanted: Wanted }) {
  const allow = useMutation({
    mutationFn: () => engine.allow(path, wanted),
    onSuccess: () => {
      client.removeQueries(queries.trial(path));
      startRepair(path);
    },
    onError: showError,
  });
  const names = [
    ...wanted.include,
    ...wanted.env.map((name) => `the variable ${name}`),
    ...wanted.ports.map((port) => `port ${port} of this machine`),
  ];
  return (
    <Notice
      tone="warning"
      title={`The tests need ${names.join(" and ")}`}
      action={
        <Button
          name="allow"
          variant="primary"
          busy={allow.isPending}
          onClick={() => allow.mutate()}
        >
          Allow and repair
        </Button>
      }
    >
      The sandbox keeps that out until you agree. Patches that nobody has read will have it too.
    </Notice>
  );
}
