import { ActionButton } from "../../actions/ActionButton";
import type { Candidate, Defect } from "../../api/generated";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { Age } from "../../components/Time";
import { describeDecider, describeLanding, describeReason } from "../../text/words";
import { claimantOf, isOpen, verdictOf } from "./standing";
import { usePending } from "./useDecisions";
import { useUndo } from "./useUndo";

interface Props {
  defect: Defect;
  candidate: Candidate;
  /** The actions for deciding are bound to this candidate. */
  canDecide: boolean;
}

/** What was decided about a candidate, or why its proof does not hold here. */
export function CandidateNotices({ defect, candidate, canDecide }: Props) {
  const { decision, stale } = candidate;
  const claimant = claimantOf(candidate);
  const pending = usePending(defect);
  const undo = useUndo();
  if (decision) {
    return (
      <Notice
        tone={decision.decision === "accepted" ? "good" : "quiet"}
        title={
          <>
            {describeDecider(decision)}
            {decision.by !== "person" && claimant !== null && ` (${decision.actor})`},{" "}
            <Age of={decision.decided_at} />
          </>
        }
        action={
          !candidate.is_decided_elsewhere && (
            <Button
              name="undo"
              busy={undo.isPending}
              onClick={() => undo.mutate([{ id: candidate.id, defectId: defect.id }])}
            >
              Undo
            </Button>
          )
        }
      >
        {decision.landing && <p>{describeLanding(decision.landing)}</p>}
        {decision.overrode && <p>It was not verified.</p>}
        {decision.reason && <p>{describeReason(decision)}</p>}
      </Notice>
    );
  }
  if (claimant !== null && isOpen(defect, candidate)) {
    return (
      <Notice
        tone="waiting"
        title={`${verdictOf(candidate).word} by ${claimant}`}
        action={
          canDecide && (
            <ActionButton
              action="proveAgain"
              busy={pending === "prove"}
              disabled={pending !== undefined}
            >
              Prove here
            </ActionButton>
          )
        }
      >
        A record can be forged. Accepting proves it again here first.
      </Notice>
    );
  }
  if (stale === null || !isOpen(defect, candidate)) return null;
  return (
    <Notice tone="warning" title="This proof is stale">
      {stale} {candidate.verdict === "verified" && "Accepting proves it again first."}
    </Notice>
  );
}
