import type { ReactNode } from "react";

import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";

/** What was typed, trimmed; null for a field that is empty or a box that is not ticked. */
export type Entered = (name: string) => string | null;

interface Props {
  title: string;
  submit: string;
  error?: unknown;
  /** A further button, beside Cancel. */
  extra?: ReactNode;
  onSubmit: (entered: Entered) => void;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({ title, submit, error, extra, onSubmit, onClose, children }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          const data = new FormData(event.currentTarget);
          onSubmit((name) => (data.get(name) as string | null)?.trim() || null);
        }}
      >
        {children}
        {error != null && <ErrorNotice error={error} />}
        <footer>
          {extra}
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary">
            {submit}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

interface FieldProps {
  name: string;
  label: string;
  example?: string;
  autoFocus?: boolean;
}

export function TextField({ name, label, example, autoFocus }: FieldProps) {
  return (
    <label className="field">
      {label}
      <input
        name={name}
        className="mono"
        placeholder={example}
        autoFocus={autoFocus}
        autoComplete="off"
        spellCheck={false}
      />
    </label>
  );
}

export function CheckField({ name, label }: FieldProps) {
  return (
    <label className="field check">
      <input type="checkbox" name={name} /> {label}
    </label>
  );
}
