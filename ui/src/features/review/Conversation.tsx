import { useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine, type Candidate, type Defect } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { Spinner } from "../../components/Status";
import { TextDialog } from "../../components/TextDialog";
import { Age } from "../../components/Time";
import { showError } from "../../components/toasts";
import { lastVersion } from "../editor/sessions";
import { isClosed } from "../queue/groups";

interface Props {
  defect: Defect;
  candidate: Candidate;
  onChoose: (id: string) => void;
}

/** A reviewer's comments on a candidate, and the model's answers and revisions. */
export function Conversation({ defect, candidate, onChoose }: Props) {
  const [writing, setWriting] = useState(false);
  const mutationKey = ["revise", defect.id];
  const revise = useMutation({
    mutationKey,
    mutationFn: (comment: string) => engine.revise(candidate.id, comment),
    onSuccess: async ({ revision }) => {
      await refresh();
      if (revision !== null) lastVersion.set(revision);
    },
    onError: showError,
  });
  const isWaiting = useIsMutating({ mutationKey }) > 0;
  const hasAgent = useQuery(queries.models).data?.profiles.some(({ roles }) =>
    roles.includes("agent"),
  );
  const canAsk = Boolean(hasAgent) && !isClosed(defect) && !isWaiting;
  useAction("comment", () => setWriting(true), canAsk);
  if ((!hasAgent || isClosed(defect)) && candidate.remarks.length === 0) return null;

  return (
    <Section
      title="Conversation with the model"
      aside={canAsk && <ActionButton action="comment" variant="ghost" />}
    >
      {candidate.remarks.length > 0 && (
        <ol className="card remarks">
          {candidate.remarks.map(({ id, author, text, answer, revision, at }) => (
            <li key={id}>
              <p className="details">
                <span>{author}</span> <Age of={at} />
              </p>
              <p>{text}</p>
              <p className="answer">
                <Prose>{answer}</Prose>
              </p>
              {revision !== null && revision !== candidate.id && (
                <Button variant="ghost" name="revision" onClick={() => onChoose(revision)}>
                  Show the revision
                </Button>
              )}
            </li>
          ))}
        </ol>
      )}
      {isWaiting && (
        <p className="soft status" role="status">
          <Spinner /> The agent is working on it. Activity shows its steps.
        </p>
      )}
      {writing && (
        <TextDialog
          title={`About: ${candidate.summary}`}
          name="comment"
          placeholder="Ask a question, or say what to change"
          submit="Send"
          busy={revise.isPending}
          error={null}
          onSubmit={(comment) => revise.mutate(comment, { onSuccess: () => setWriting(false) })}
          onClose={() => setWriting(false)}
        >
          A revision is proven like any other patch. You can close this while the agent works.
        </TextDialog>
      )}
    </Section>
  );
}
