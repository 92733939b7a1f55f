import { useMutation } from "@tanstack/react-query";
import { useId } from "react";

import { Button } from "./Button";
import { showError } from "./toasts";

interface Props {
  name: string;
  label: string;
  example: string;
  value: string;
  onChange: (path: string) => void;
  /** Opens the system's picker. */
  pick: () => Promise<string | null>;
}

export function PathField({ name, label, example, value, onChange, pick }: Props) {
  const id = useId();
  const browse = useMutation({
    mutationFn: pick,
    onSuccess: (picked) => onChange(picked ?? value),
    onError: showError,
  });
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="field-row">
        <input
          id={id}
          name={name}
          className="mono"
          placeholder={example}
          autoComplete="off"
          spellCheck={false}
          value={value}
          onChange={(event) => onChange(event.target.value)}
        />
        <Button disabled={browse.isPending} onClick={() => browse.mutate()}>
          Browse…
        </Button>
      </div>
    </div>
  );
}
