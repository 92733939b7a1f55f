import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { forgetUndo } from "../../actions/undo";
import { isDarnerError } from "../../api/errors";
import {
  engine,
  type Candidate,
  type DarnerError,
  type Decision,
  type Defect,
  type PushOptions,
} from "../../api/generated";
import { refresh } from "../../api/live";
import { CheckField, FormDialog } from "../../components/FormDialog";
import { Notice } from "../../components/Notice";
import { showError, showErrorWith, showToast } from "../../components/toasts";
import { count } from "../../text/format";
import { DECISIONS } from "../../text/words";

type Options = Partial<PushOptions>;

interface Props {
  defect: Defect;
  candidate: Candidate;
  decision: Decision;
}

/** The way out for the commit of an acceptance or a revert. */
export function PushNotice({ defect, candidate, decision }: Props) {
  const { landing, actor, decided_at } = decision;
  if (landing?.kind !== "commit" && landing?.kind !== "branch") return null;
  const isLatest = defect.candidates.every(
    (it) => !it.decision?.landing || it.decision.decided_at <= decided_at,
  );
  const isUnpushed = defect.is_unpushed && isLatest;
  if (!candidate.is_decided_elsewhere)
    return <OwnCommit id={candidate.id} isUnpushed={isUnpushed} />;
  return (
    isUnpushed && (
      <Notice tone="warning" title={`${DECISIONS[decision.decision].word}, not pushed yet`}>
        {`The commit is still on the machine of ${actor}.`}
      </Notice>
    )
  );
}

/** A pushed commit may still lack its request, so the palette goes on offering that. */
function OwnCommit({ id, isUnpushed }: { id: string; isUnpushed: boolean }) {
  const [question, setQuestion] = useState<{ error: DarnerError; options: Options } | null>(null);
  const push = useMutation({
    mutationFn: (options: Options) => engine.push(id, options),
    onSuccess: ({ remote, branch, commits, request }) => {
      forgetUndo();
      const title = `Pushed ${count(commits, "commit")} to ${remote}/${branch}`;
      if (!request) {
        showToast({ tone: "good", title });
        return;
      }
      const copy = () => void navigator.clipboard.writeText(request.url).catch(showError);
      const action = { name: "copy", label: "Copy the link", run: copy };
      showToast({
        tone: "good",
        title: `Opened ${request.url}`,
        body: title,
        action,
        topic: request.url,
      });
    },
    onError: (error: unknown, options) =>
      isDarnerError(error) &&
      (error.code === "needs_confirmation" || error.code === "changes_hooks")
        ? setQuestion({ error, options })
        : showErrorWith(error, {
            name: "retry",
            label: "Try again",
            run: () => push.mutate(options),
          }),
    onSettled: refresh,
  });
  useAction("push", () => push.mutate({}), isUnpushed && !push.isPending);
  useAction("openRequest", () => push.mutate({ as_request: true }), !push.isPending);
  const isAboutHooks = question?.error.code === "changes_hooks";
  const state = (asRequest: boolean) => ({
    disabled: push.isPending,
    busy: push.isPending && Boolean(push.variables.as_request) === asRequest,
  });

  return (
    <>
      {isUnpushed && (
        <Notice
          tone="warning"
          title="Not pushed yet"
          action={
            <div className="notice-actions">
              <ActionButton action="openRequest" {...state(true)}>
                Open pull request
              </ActionButton>
              <ActionButton action="push" variant="primary" {...state(false)}>
                Push
              </ActionButton>
            </div>
          }
        >
          Only this machine has the commit.
        </Notice>
      )}
      {question && (
        <FormDialog
          title={isAboutHooks ? "Run the changed git hooks?" : "Push more than this patch?"}
          submit="Push"
          onClose={() => setQuestion(null)}
          onSubmit={(entered) => {
            const runsHooks = entered("runChangedHooks") !== null;
            const answer = isAboutHooks
              ? { run_changed_hooks: runsHooks, skip_hooks: !runsHooks }
              : { with_earlier_commits: true };
            setQuestion(null);
            push.mutate({ ...question.options, ...answer });
          }}
        >
          <Notice tone="warning" title={question.error.message} />
          {isAboutHooks && (
            <CheckField
              name="runChangedHooks"
              label="Run them outside the sandbox. Otherwise they are skipped."
            />
          )}
        </FormDialog>
      )}
    </>
  );
}
