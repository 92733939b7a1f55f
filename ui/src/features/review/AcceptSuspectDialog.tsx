import type { Candidate } from "../../api/generated";
import { FormDialog } from "../../components/FormDialog";
import { Prose } from "../../components/Prose";
import { reasonsOf } from "./standing";

interface Props {
  candidate: Candidate;
  onAccept: () => void;
  onClose: () => void;
}

export function AcceptSuspectDialog({ candidate, onAccept, onClose }: Props) {
  const suspect = candidate.checks.filter(({ outcome }) => outcome === "suspect");
  return (
    <FormDialog
      title="Accept a suspect patch?"
      submit="Accept anyway"
      onClose={onClose}
      onSubmit={() => {
        onClose();
        onAccept();
      }}
    >
      <ul className="bullets">
        {suspect.flatMap(reasonsOf).map((reason) => (
          <li key={reason}>
            <Prose>{reason}</Prose>
          </li>
        ))}
      </ul>
      <p className="soft">The commit's message will say that it was suspect, and why.</p>
    </FormDialog>
  );
}
