import { useState } from "react";

import type { Candidate } from "../../api/generated";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice } from "../../components/Notice";

interface Props {
  candidate: Candidate;
  busy: boolean;
  error: unknown;
  onReject: (reason: string) => void;
  onClose: () => void;
}

export function RejectDialog({ candidate, busy, error, onReject, onClose }: Props) {
  const [typed, setTyped] = useState("");
  const reason = typed.trim();

  return (
    <Dialog title={`Reject: ${candidate.summary}`} onClose={onClose}>
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (reason && !busy) onReject(reason);
        }}
      >
        <textarea
          name="reason"
          aria-label="Reason"
          placeholder="What is wrong with this patch?"
          rows={3}
          autoFocus
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <p className="soft">The reason is kept with the patch, as evaluation data.</p>
        {error !== null && <ErrorNotice error={error} />}
        <footer>
          <Button onClick={onClose}>
            Cancel <kbd aria-hidden>Esc</kbd>
          </Button>
          <Button type="submit" variant="primary" busy={busy} disabled={!reason}>
            Reject <kbd aria-hidden>Enter</kbd>
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
