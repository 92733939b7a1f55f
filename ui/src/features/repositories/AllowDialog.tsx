import { useMutation } from "@tanstack/react-query";

import { engine, type Allowance } from "../../api/generated";
import { Button } from "../../components/Button";
import { CheckField, FormDialog, TextField } from "../../components/FormDialog";

interface Props {
  path: string;
  allowed: string[];
  onChanged: () => void;
  onClose: () => void;
}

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
      onSubmit={(entered) =>
        allow.mutate({
          network: entered("network") !== null,
          no_sandbox: entered("noSandbox") !== null,
          experiments: entered("experiments") !== null,
          env: entered("env")?.match(/[^\s,]+/g) ?? [],
        })
      }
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
