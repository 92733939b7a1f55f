import { useState } from "react";

import { ActionButton } from "../../../actions/ActionButton";
import { useAction } from "../../../actions/registry";
import { isDarnerError } from "../../../api/errors";
import { engine, type KeptPrompt } from "../../../api/generated";
import { FormDialog, TextField } from "../../../components/FormDialog";
import { ItemHeader } from "../../../components/Listing";
import { ErrorNotice, Notice } from "../../../components/Notice";
import { Status } from "../../../components/Status";
import { showToast } from "../../../components/toasts";
import type { State } from "../../../text/words";
import { useChange } from "../useChange";
import { REVIEW_PROMPTS } from "../words";
import { PromptEditor } from "./PromptEditor";
import { PromptResults } from "./PromptResults";

export const IN_USE: State = { word: "In use", tone: "good" };

export interface PromptProps {
  prompt: KeptPrompt;
  /** All of that prompt's, this one among them. */
  versions: KeptPrompt[];
  onRun: (prompt: KeptPrompt) => void;
}

const userOf = (name: string) => (REVIEW_PROMPTS.includes(name) ? "review" : "repair");

const announce = ({ name, version }: KeptPrompt) =>
  showToast({
    tone: "good",
    title: `${userOf(name) === "review" ? "Reviews" : "Repairs"} now use \`${version}\``,
  });

/** The editor stays from one version to the next, so that keeping a draft keeps the cursor. */
export function PromptView({ prompt, versions, onRun }: PromptProps) {
  return (
    <>
      <Promotion key={prompt.version} prompt={prompt} />
      <div className="item-body">
        <PromptEditor prompt={prompt} onRun={onRun} />
        <PromptResults prompt={prompt} versions={versions} onRun={onRun} />
      </div>
    </>
  );
}

function Promotion({ prompt }: { prompt: KeptPrompt }) {
  const { name, purpose, version, is_active, replaced } = prompt;
  const promote = useChange(
    (untested: boolean) => engine.promotePrompt(version, untested),
    announce,
  );
  const rollBack = useChange(engine.rollBackPrompt, announce);
  const isBusy = promote.isPending || rollBack.isPending;
  const question =
    isDarnerError(promote.error) && promote.error.code === "needs_confirmation" && promote.error;
  const error = rollBack.error ?? (question ? null : promote.error);
  const [isRenaming, setRenaming] = useState(false);
  const rename = useChange(
    (label: string) => engine.labelPrompt(version, label),
    () => setRenaming(false),
  );
  useAction("renamePrompt", () => setRenaming(true));
  useAction("promotePrompt", () => promote.mutate(false), !is_active && !isBusy);
  useAction("rollBackPrompt", () => rollBack.mutate(name), replaced !== null && !isBusy);

  return (
    <>
      <ItemHeader
        title={`${name}: ${prompt.label}`}
        details={
          <>
            <Status state={is_active ? IN_USE : { word: "Not in use", tone: "quiet" }} />
            <code>{version}</code>
            <span className="truncate">{purpose}</span>
            {replaced && (
              <span>
                Replaced <code>{replaced}</code>
              </span>
            )}
          </>
        }
      >
        <ActionButton action="renamePrompt" variant="ghost">
          Rename…
        </ActionButton>
        {replaced && (
          <ActionButton action="rollBackPrompt" busy={isBusy}>
            Roll back
          </ActionButton>
        )}
        {!is_active && (
          <ActionButton action="promotePrompt" busy={isBusy}>
            Promote
          </ActionButton>
        )}
      </ItemHeader>
      {error && (
        <div className="evaluation-notice">
          <ErrorNotice error={error} />
        </div>
      )}
      {isRenaming && (
        <FormDialog
          title="Name this version"
          submit="Save"
          busy={rename.isPending}
          error={rename.error}
          onSubmit={(entered) => rename.mutate(entered("label") ?? "")}
          onClose={() => setRenaming(false)}
        >
          <TextField
            name="label"
            label="Name"
            example="Asks for the cause first"
            initial={prompt.label}
            autoFocus
          />
        </FormDialog>
      )}
      {question && (
        <FormDialog
          title="Promote it untested?"
          submit="Promote untested"
          onSubmit={() => promote.mutate(true)}
          onClose={promote.reset}
        >
          <Notice tone="warning" title={question.message}>
            {`Every ${userOf(name)} would use it from now on. You can roll it back.`}
          </Notice>
        </FormDialog>
      )}
    </>
  );
}
