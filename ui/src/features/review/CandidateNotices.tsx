import type { Candidate, Defect } from "../../api/generated";
import { Notice } from "../../components/Notice";
import { Age } from "../../components/Time";
import { DECISIONS, describeLanding } from "../../text/words";
import { isOpen } from "./standing";

/** What was decided about a candidate, or why its proof no longer holds. */
export function CandidateNotices({ defect, candidate }: { defect: Defect; candidate: Candidate }) {
  const { decision, stale } = candidate;
  if (decision) {
    return (
      <Notice
        tone={decision.decision === "accepted" ? "good" : "quiet"}
        title={
          <>
            {DECISIONS[decision.decision].word} by {decision.actor},{" "}
            <Age of={decision.decided_at} />
          </>
        }
      >
        {decision.landing && <p>{describeLanding(decision.landing)}</p>}
        {decision.reason && <p>{decision.reason}</p>}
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
