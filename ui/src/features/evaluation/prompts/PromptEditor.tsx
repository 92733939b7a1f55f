import { useRef } from "react";

import { ActionButton } from "../../../actions/ActionButton";
import { useAction } from "../../../actions/registry";
import { engine } from "../../../api/generated";
import { Button } from "../../../components/Button";
import { ErrorNotice } from "../../../components/Notice";
import { drafts, setDraft } from "../../../drafts";
import { useChange } from "../useChange";
import { choose } from "../view";
import type { PromptProps } from "./PromptView";

export function PromptEditor({ prompt, onRun }: Omit<PromptProps, "versions">) {
  const { name, version, text } = prompt;
  const draft = drafts.useValue()[`prompt ${version}`];
  const isEdited = draft !== undefined;
  const field = useRef<HTMLTextAreaElement>(null);
  const keep = useChange(
    async ({ from, andRun }: { from: string; andRun: boolean }) => {
      const kept = await engine.savePrompt(name, draft ?? text);
      return { kept, from, andRun };
    },
    ({ kept, from, andRun }) => {
      choose("prompts", kept.version);
      setDraft(`prompt ${from}`, undefined);
      if (andRun) onRun(kept);
    },
  );
  const save = (andRun: boolean) => keep.mutate({ from: version, andRun });
  function edit(typed: string) {
    if (keep.isError) keep.reset();
    setDraft(`prompt ${version}`, typed === text ? undefined : typed);
  }
  useAction("editPrompt", () => field.current?.focus());
  useAction("keepPrompt", () => save(false), isEdited && !keep.isPending);
  useAction("runPrompt", () => (isEdited ? save(true) : onRun(prompt)), !keep.isPending);

  return (
    <>
      <div className="card prompt-editor">
        <textarea
          ref={field}
          name="prompt"
          aria-label="The prompt's text"
          className="mono"
          spellCheck={false}
          readOnly={keep.isPending}
          value={draft ?? text}
          onChange={({ target }) => edit(target.value)}
        />
        <footer>
          <p className="row-note truncate">
            {isEdited ? "A draft, not kept yet" : "An edit becomes a new version"}
          </p>
          {isEdited && (
            <Button name="discard" variant="ghost" onClick={() => edit(text)}>
              Discard
            </Button>
          )}
          {isEdited && <ActionButton action="keepPrompt" disabled={keep.isPending} />}
          <ActionButton action="runPrompt" variant="primary" busy={keep.isPending}>
            {isEdited ? "Keep and run…" : "Run…"}
          </ActionButton>
        </footer>
      </div>
      {keep.isError && keep.variables.from === version && <ErrorNotice error={keep.error} />}
    </>
  );
}
