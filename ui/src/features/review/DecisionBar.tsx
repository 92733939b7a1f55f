import { Ellipsis } from "lucide-react";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Candidate, Defect } from "../../api/generated";
import { showError } from "../../components/toasts";
import { useRepositoryLabel } from "../repositories/useRepositoryLabel";
import { AcceptDialog } from "./AcceptDialog";
import { isQuestion } from "./Consents";
import { RejectDialog } from "./RejectDialog";
import { claimantOf, isOpen } from "./standing";
import { useDecisions } from "./useDecisions";

interface Props {
  defect: Defect;
  candidate: Candidate;
  onDecided: (now: Defect) => void;
}

type Question = "accept" | "reject";

export function DecisionBar({ defect, candidate, onDecided }: Props) {
  const { accept, reject, proveAgain, pending } = useDecisions(defect, onDecided);
  // A dialog stays about the candidate that it was opened for, whatever arrives.
  const [dialog, setDialog] = useState<{ asks: Question; about: Candidate } | null>(null);
  const close = () => setDialog(null);
  const open = isOpen(defect, candidate);
  const ready = open && pending === undefined;
  const verified = candidate.verdict === "verified";
  const asksFirst = !verified || candidate.deletes.length > 0;
  const isClaim = claimantOf(candidate) !== null;
  const label = acceptLabel(candidate, useRepositoryLabel(defect.repository));
  // Only a patch that Darner has no doubt against invites the click.
  const invites = verified && !isClaim && candidate.confidence.level !== "low";
  const isPatch = candidate.diff !== null;

  function ask(asks: Question) {
    ({ accept, reject })[asks].reset();
    setDialog({ asks, about: candidate });
  }

  function acceptAtOnce() {
    accept
      .mutateAsync({ candidate, options: {} })
      .catch((error: unknown) =>
        isQuestion(error) ? setDialog({ asks: "accept", about: candidate }) : showError(error),
      );
  }

  useAction("accept", () => (asksFirst ? ask("accept") : acceptAtOnce()), ready && isPatch);
  useAction("acceptAs", () => ask("accept"), ready && isPatch);

  useAction("reject", () => ask("reject"), ready);
  useAction("proveAgain", () => proveAgain.mutate(candidate), ready && isPatch);

  return (
    <>
      {open &&
        isPatch &&
        (isClaim ||
          (candidate.stale === null &&
            (candidate.verdict === "unproven" || pending === "prove"))) && (
          <ActionButton action="proveAgain" busy={pending === "prove"} disabled={!ready}>
            {isClaim ? "Prove here" : undefined}
          </ActionButton>
        )}
      {open && defect.status !== "no_fix" && (
        <>
          <ActionButton action="reject" disabled={!ready}>
            Reject
          </ActionButton>
          <ActionButton
            action="accept"
            {...(invites && { variant: "primary" })}
            busy={pending === "accept"}
            disabled={!ready || !isPatch}
          >
            <span className="truncate">{asksFirst ? `${label}…` : label}</span>
          </ActionButton>
          {!asksFirst && (
            <ActionButton action="acceptAs" variant="icon" disabled={!ready}>
              <Ellipsis />
            </ActionButton>
          )}
        </>
      )}
      {dialog?.asks === "accept" && (
        <AcceptDialog
          candidate={dialog.about}
          repository={defect.repository}
          busy={accept.isPending}
          error={accept.error}
          onAccept={(options) =>
            accept.mutate({ candidate: dialog.about, options }, { onSuccess: close })
          }
          onClose={close}
        />
      )}
      {dialog?.asks === "reject" && (
        <RejectDialog
          candidate={dialog.about}
          busy={reject.isPending}
          error={reject.error}
          onReject={(category, reason) =>
            reject.mutate({ candidate: dialog.about, category, reason }, { onSuccess: close })
          }
          onClose={close}
        />
      )}
    </>
  );
}

/** A patch that needs uncommitted work goes into the working tree, which is known only when it lands. */
function acceptLabel({ proof }: Candidate, repository: string) {
  const place = proof?.branch ? `${repository}/${proof.branch}` : repository;
  return `${proof?.uncommitted ? "Apply" : "Commit"} to ${place}`;
}
