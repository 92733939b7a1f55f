import { useMutation } from "@tanstack/react-query";

import { engine, type Allowance } from "../../api/generated";
import { Button } from "../../components/Button";
import { CheckField, FormDialog, TextField } from "../../components/FormDialog";
import { listed } from "../../text/format";

interface Props {
  path: string;
  allowed: string[];
  onChanged: () => void;
  onClose: () => void;
}

const isPort = (typed: string) => /^\d+$/.test(typed) && Number(typed) <= 0xffff;

export function AllowDialog({ path, allowed, onChanged, onClose }: Props) {
  const allow = useMutation({
    mutationFn: (allowance: Partial<Allowance>) => engine.allow(path, allowance),
    onSuccess: () => {
      onChanged();
      onClose();
    },
  });

  return (
    <FormDialog
      title="Allow this repository's tests more"
      submit="Allow"
      error={allow.error}
      onClose={onClose}
      onSubmit={(entered) => {
        const servers = listed(entered("servers")) ?? [];
        allow.mutate({
          network: entered("network") !== null,
          no_sandbox: entered("noSandbox") !== null,
          experiments: entered("experiments") !== null,
          env: entered("env")?.match(/[^\s,]+/g) ?? [],
          include: listed(entered("include")) ?? [],
          ports: servers.filter(isPort).map(Number),
          sockets: servers.filter((it) => !isPort(it)),
        });
      }}
      extra={
        allowed.length > 0 && (
          <Button name="reset" onClick={() => allow.mutate({ reset: true })}>
            Withdraw all
          </Button>
        )
      }
    >
      <p className="soft">
        Patches that nobody has read yet run with this access too. Each proof records it.
        {allowed.length > 0 && ` Allowed now: ${allowed.join(", ")}.`}
      </p>
      <TextField name="env" label="Environment variables" example="DATABASE_URL" autoFocus />
      <TextField name="include" label="Files of the checkout that look secret" example=".env" />
      <TextField
        name="servers"
        label="Ports or sockets of this machine"
        example="5432, /run/redis/redis.sock"
      />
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
