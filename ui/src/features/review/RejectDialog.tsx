import { useRef, useState, type KeyboardEvent } from "react";

import type { Candidate, Objection } from "../../api/generated";
import { FormDialog } from "../../components/FormDialog";
import { OBJECTIONS } from "../../text/words";

const CATEGORIES = Object.keys(OBJECTIONS) as Objection[];

interface Props {
  candidate: Candidate;
  busy: boolean;
  error: unknown;
  onReject: (category: Objection | null, reason: string) => void;
  onClose: () => void;
}

export function RejectDialog({ candidate, busy, error, onReject, onClose }: Props) {
  const [category, setCategory] = useState<Objection | null>(null);
  const [reason, setReason] = useState("");
  const details = useRef<HTMLTextAreaElement>(null);
  const isIncomplete = category === null && reason.trim() === "";

  function submitOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (!isIncomplete && !busy) onReject(category, reason.trim());
  }

  /** A number chooses a reason. Any other text goes to the details. */
  function onKeyAmongReasons(event: KeyboardEvent) {
    const chosen = CATEGORIES[Number(event.key) - 1];
    if (chosen) {
      event.preventDefault();
      setCategory(chosen);
    } else if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) {
      details.current?.focus();
    }
  }

  return (
    <FormDialog
      title={`Reject: ${candidate.summary}`}
      submit="Reject"
      busy={busy}
      incomplete={isIncomplete}
      error={error}
      onSubmit={() => onReject(category, reason.trim())}
      onClose={onClose}
    >
      <div className="stack" onKeyDown={submitOnEnter}>
        <div
          className="objections"
          role="radiogroup"
          aria-label="Reason"
          onKeyDown={onKeyAmongReasons}
        >
          {CATEGORIES.map((each, index) => (
            <label key={each} className="field check">
              <input
                type="radio"
                name="category"
                value={each}
                autoFocus={index === 0}
                checked={each === category}
                onChange={() => setCategory(each)}
              />
              <kbd aria-hidden>{index + 1}</kbd> {OBJECTIONS[each]}
            </label>
          ))}
        </div>
        <textarea
          ref={details}
          name="reason"
          aria-label="Details"
          placeholder="What is wrong with this patch?"
          rows={2}
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
      </div>
      <p className="soft">
        Press a number, and then Enter. Your answer is kept as evaluation data.
      </p>
    </FormDialog>
  );
}
