import { useMutation } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import { forgetUndo } from "../../actions/undo";
import { engine, type Candidate, type Defect } from "../../api/generated";
import { refresh } from "../../api/live";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { Age } from "../../components/Time";
import { showError, showToast } from "../../components/toasts";
import { dateAndTime } from "../../text/format";
import {
  describeDecider,
  describeLanding,
  describeReason,
  describeUndoing,
} from "../../text/words";
import { PushNotice } from "../landed/PushNotice";
import { claimantOf, isOpen } from "./standing";
import { usePending } from "./useDecisions";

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
  const undo = useMutation({
    mutationFn: () => engine.undo(candidate.id),
    onMutate: forgetUndo,
    onSuccess: (undone) =>
      showToast({ tone: "quiet", title: "Undone", body: describeUndoing(undone) }),
    onError: showError,
    onSettled: refresh,
  });
  if (decision) {
    const landed = defect.landed?.acceptance.id === decision.id ? defect.landed : null;
    return (
      <>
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
              <Button name="undo" busy={undo.isPending} onClick={() => undo.mutate()}>
                Undo
              </Button>
            )
          }
        >
          {decision.landing && <p>{describeLanding(decision.landing)}</p>}
          {decision.overrode && <p>It was not verified.</p>}
          {decision.reason && <p>{describeReason(decision)}</p>}
          {landed?.state === "observed" && (
            <p>Darner watches it for new failures until {dateAndTime(landed.until)}.</p>
          )}
          {landed?.alarm && landed.state !== "alarmed" && (
            <p>Earlier alarm: {landed.alarm.detail}</p>
          )}
        </Notice>
        <PushNotice defect={defect} candidate={candidate} decision={decision} />
      </>
    );
  }
  if (stale === null || claimant !== null || !isOpen(defect, candidate)) return null;
  const proveAgain = canDecide && candidate.diff !== null && (
    <ActionButton action="proveAgain" busy={pending === "prove"} disabled={pending !== undefined} />
  );
  return (
    <Notice tone="warning" title="This proof is stale" action={proveAgain}>
      {stale} {candidate.verdict === "verified" && "Accepting first proves it again, if needed."}
    </Notice>
  );
}
