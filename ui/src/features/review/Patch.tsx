import { useEffect } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Candidate, Defect } from "../../api/generated";
import { showError } from "../../components/toasts";
import { drafts } from "../../drafts";
import { DiffView } from "../diff/DiffView";
import { EditorPane } from "../editor/EditorPane";
import { sessions, startEditing } from "../editor/sessions";
import { startReview } from "../findings/requests";
import { isClosed } from "../queue/groups";

interface Props {
  defect: Defect;
  candidate: Candidate;
}

/** A candidate's diff, or the editor in its place. */
export function Patch({ defect, candidate }: Props) {
  const bench = sessions.useValue()[candidate.id];
  const canEdit = !isClosed(defect) && candidate.diff !== null;
  useAction(
    "edit",
    () => (bench ? bench.focus() : void startEditing(candidate).catch(showError)),
    canEdit,
  );
  const hasDraft = drafts.useValue()[`patch ${candidate.id}`] !== undefined;
  useEffect(() => {
    if (hasDraft && canEdit && !bench) startEditing(candidate).catch(showError);
  }, [hasDraft, canEdit, bench, candidate]);
  const canReview = Boolean(candidate.diff) && candidate.proof !== null;
  useAction(
    "secondOpinion",
    () =>
      startReview({
        path: defect.repository.path,
        what: { kind: "candidate", id: candidate.id },
        options: {},
      }),
    canReview,
  );
  if (bench) return <EditorPane id={candidate.id} bench={bench} />;
  return (
    <DiffView
      candidate={candidate}
      tools={
        <>
          {canReview && (
            <ActionButton action="secondOpinion" variant="ghost" showKeys={false}>
              Second opinion
            </ActionButton>
          )}
          {canEdit && (
            <ActionButton action="edit" variant="ghost">
              Edit
            </ActionButton>
          )}
          <ActionButton action="openInEditor" variant="ghost">
            Open
          </ActionButton>
        </>
      }
    />
  );
}
