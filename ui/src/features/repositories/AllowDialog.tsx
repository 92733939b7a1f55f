import { useMutation, useQuery } from "@tanstack/react-query";

import { IS_MAC } from "../../actions/chords";
import { engine, type Allowance } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { CheckField, FormDialog, TextField } from "../../components/FormDialog";
import { folderName, listed } from "../../text/format";

const isPort = (typed: string) => /^\d+$/.test(typed) && Number(typed) <= 0xffff;

export function AllowDialog({ path, onClose }: { path: string; onClose: () => void }) {
  const detection = useQuery(queries.detection(path));
  const allowed = detection.data?.loosened ?? [];
  const allow = useMutation({
    mutationFn: (allowance: Partial<Allowance>) => engine.allow(path, allowance),
    onSuccess: () => {
      void detection.refetch();
      onClose();
    },
  });

  return (
    <FormDialog
      title={`Sandbox permissions of ${folderName(path)}`}
      submit="Allow"
      error={allow.error}
      onClose={onClose}
      onSubmit={(entered) => {
        const servers = listed(entered("servers")) ?? [];
        allow.mutate({
          network: entered("network") !== null,
          loopback: entered("loopback") !== null,
          no_sandbox: entered("noSandbox") !== null,
          experiments: entered("experiments") !== null,
          env: entered("env")?.match(/[^\s,]+/g) ?? [],
          include: listed(entered("include")) ?? [],
          read: listed(entered("read")) ?? [],
          ports: servers.filter(isPort).map(Number),
          sockets: servers.filter((it) => !isPort(it)),
        });
      }}
      extra={
        allowed.length > 0 && (
          <Button name="reset" onClick={() => allow.mutate({ reset: true })}>
            Remove all permissions
          </Button>
        )
      }
    >
      <p className="soft">
        This repository's tests get what you allow here. So do patches that nobody has read yet.
        {allowed.length > 0 && ` Allowed now: ${allowed.join(", ")}.`}
      </p>
      <TextField name="env" label="Environment variables" example="DATABASE_URL" autoFocus />
      <TextField name="include" label="Files in the repository that look secret" example=".env" />
      <TextField
        name="read"
        label="Files or folders outside the repository, to read"
        example="/opt/test-data"
      />
      <TextField
        name="servers"
        label="Ports or sockets of this machine"
        example="5432, /run/redis/redis.sock"
      />
      {IS_MAC && (
        <CheckField name="loopback" label="Start servers, and reach every server on this Mac" />
      )}
      <CheckField name="network" label="Use this machine's network" />
      <CheckField name="noSandbox" label="Run with no sandbox, and all of my own access" />
      <CheckField name="experiments" label="Let experiments use this access too" />
      <p className="soft">
        Experiments are template search, altered code and made-up inputs. They can send wrong
        queries to your database, so allow them only if its data may be lost.
      </p>
    </FormDialog>
  );
}
