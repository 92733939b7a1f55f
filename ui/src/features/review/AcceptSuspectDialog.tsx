import type { Candidate } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { FormDialog } from "../../components/FormDialog";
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
      <Bullets>{suspect.flatMap(reasonsOf)}</Bullets>
      <p className="soft">The commit's message will say that it was suspect, and why.</p>
    </FormDialog>
  );
}
