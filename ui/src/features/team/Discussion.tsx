import "./team.css";

import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";

import { Keys } from "../../actions/Keys";
import { useAction } from "../../actions/registry";
import { leave } from "../../actions/useKeyboard";
import { refresh } from "../../api/live";
import { engine, type Defect } from "../../api/generated";
import { Button } from "../../components/Button";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { Age } from "../../components/Time";
import { drafts, setDraft } from "../../drafts";
import { shortId } from "../../text/format";
import { DECISIONS, describeLanding, describeReason } from "../../text/words";

/** What people say of a defect to each other. No model reads it. */
export function Comments({ defect: { id, discussion } }: { defect: Defect }) {
  const draft = drafts.useValue()[`comment ${id}`] ?? "";
  const write = (text: string) => setDraft(`comment ${id}`, text || undefined);
  const box = useRef<HTMLTextAreaElement>(null);
  useAction("tellTeam", () => box.current?.focus());
  const send = useMutation({
    mutationFn: (text: string) => engine.comment(id, text),
    onSuccess: async () => {
      await refresh();
      write("");
      if (box.current && box.current === document.activeElement) leave(box.current);
    },
  });
  const isEmpty = draft.trim() === "";

  return (
    <Section title="Team comments">
      {discussion.comments.length > 0 && (
        <ol className="card remarks">
          {discussion.comments.map(({ author, text, at }, index) => (
            <li key={index}>
              <p className="details">
                <span className="truncate">{author}</span> <Age of={at} />
              </p>
              <p>{text}</p>
            </li>
          ))}
        </ol>
      )}
      <form
        className="team-comment"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isEmpty && !send.isPending) send.mutate(draft);
        }}
      >
        <textarea
          ref={box}
          name="teamComment"
          aria-label="Comment to the team"
          placeholder="Comment to the team"
          rows={Math.min(draft.split("\n").length + (isEmpty ? 0 : 1), 8)}
          readOnly={send.isPending}
          value={draft}
          onChange={({ target }) => write(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        {isEmpty ? (
          <span aria-hidden>
            <Keys action="tellTeam" />
          </span>
        ) : (
          <Button type="submit" busy={send.isPending}>
            Comment <kbd aria-hidden>Enter</kbd>
          </Button>
        )}
      </form>
      {send.isError && <ErrorNotice error={send.error} />}
    </Section>
  );
}

interface ConflictProps {
  defect: Defect;
  onChoose: (id: string) => void;
}

export function ConflictNotice({ defect: { discussion, candidates }, onChoose }: ConflictProps) {
  if (discussion.conflict.length === 0) return null;
  return (
    <Notice tone="warning" title="These decisions conflict. Each was made unaware of the other.">
      <ul className="conflict" aria-label="Conflicting decisions">
        {discussion.conflict.map((it) => {
          const patch = candidates.find(({ id }) => id === it.candidate_id);
          return (
            <li key={it.id}>
              <p>
                <strong>
                  {DECISIONS[it.decision].word} {it.by === "person" ? "by" : "automatically for"}{" "}
                  {it.actor}
                </strong>
                , <Age of={it.decided_at} />
              </p>
              {patch ? (
                <button type="button" title="Show this patch" onClick={() => onChoose(patch.id)}>
                  <Prose>{patch.summary}</Prose>
                </button>
              ) : (
                <code>{shortId(it.candidate_id)}</code>
              )}
              {it.reason && <p>{describeReason(it)}</p>}
              {it.landing && <p>{describeLanding(it.landing)}</p>}
            </li>
          );
        })}
      </ul>
    </Notice>
  );
}
