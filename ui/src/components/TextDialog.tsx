import { useState, type ReactNode } from "react";

import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";

interface Props {
  title: string;
  /** The field's name, and with a capital its label. */
  name: string;
  placeholder: string;
  submit: string;
  /** For code: Enter starts a new line, and does not send. */
  long?: boolean;
  initial?: string;
  busy: boolean;
  error: unknown;
  onSubmit: (text: string) => void;
  onClose: () => void;
  /** What will happen to the text. */
  children: ReactNode;
}

/** Asks for one text. */
export function TextDialog(props: Props) {
  const { title, name, placeholder, submit, long, busy, error, onSubmit, onClose, children } =
    props;
  const [typed, setTyped] = useState(props.initial ?? "");
  const isEmpty = typed.trim() === "";

  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isEmpty && !busy) onSubmit(long ? typed : typed.trim());
        }}
      >
        <textarea
          name={name}
          aria-label={name.charAt(0).toUpperCase() + name.slice(1)}
          className={long ? "mono" : undefined}
          placeholder={placeholder}
          rows={long ? 12 : 3}
          autoFocus
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => {
            if (long || event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing)
              return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <p className="soft">{children}</p>
        {error !== null && <ErrorNotice error={error} />}
        <footer>
          <Button onClick={onClose}>
            Cancel <kbd aria-hidden>Esc</kbd>
          </Button>
          <Button type="submit" variant="primary" busy={busy} disabled={isEmpty}>
            {submit} {!long && <kbd aria-hidden>Enter</kbd>}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
