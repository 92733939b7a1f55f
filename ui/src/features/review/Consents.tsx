import { useState } from "react";

import { isDarnerError } from "../../api/errors";
import type { DarnerError, ErrorCode } from "../../api/generated";
import { CheckField, TextField, type Entered } from "../../components/FormDialog";

/** The refusals that a person can answer in the dialog for accepting or reverting. */
const QUESTIONS: ErrorCode[] = ["needs_branch", "changes_hooks", "unsafe_revert"];

export const isQuestion = (error: unknown): error is DarnerError =>
  isDarnerError(error) && QUESTIONS.includes(error.code);

export const consentsOf = (entered: Entered) => ({
  onto: entered("onto"),
  skip_hooks: entered("skipHooks") !== null,
  run_changed_hooks: entered("skipHooks") === null && entered("runChangedHooks") !== null,
});

interface Props {
  /** Where the commit goes unless another branch is entered. */
  branch: string | null | undefined;
  error: unknown;
}

/** The fields for a commit. A risky choice is offered only after the engine has said why it is needed. */
export function Consents({ branch, error }: Props) {
  const [asked, setAsked] = useState<ErrorCode[]>([]);
  if (isQuestion(error) && !asked.includes(error.code)) setAsked([...asked, error.code]);
  return (
    <>
      <TextField name="onto" label="Onto branch" example={branch ?? "HEAD"} />
      <CheckField name="skipHooks" label="Skip the commit hooks" />
      {asked.includes("changes_hooks") && (
        <CheckField name="runChangedHooks" label="Run the changed hooks outside the sandbox" />
      )}
      {asked.includes("unsafe_revert") && (
        <CheckField name="despiteBreakage" label="Revert anyway, whatever else it breaks" />
      )}
    </>
  );
}
