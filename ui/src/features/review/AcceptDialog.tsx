import { useState } from "react";

import type { AcceptOptions, Candidate, Destination, Repository } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { FormDialog, SelectField, TextField, type Entered } from "../../components/FormDialog";
import { Consents, consentsOf } from "./Consents";
import { claimantOf, reasonsOf, verdictOf } from "./standing";

type Kind = Destination["kind"];

const DESTINATIONS: Record<Kind, string> = {
  own_branch: "A commit",
  branch: "A commit on a new branch",
  request: "A pull or merge request",
  working_tree: "The working tree, uncommitted",
  file: "A patch file",
};

interface Props {
  candidate: Candidate;
  repository: Repository;
  busy: boolean;
  error: unknown;
  onAccept: (options: Partial<AcceptOptions>) => void;
  onClose: () => void;
}

/** Asks where a patch is to go, and repeats whatever speaks against it. */
export function AcceptDialog({ candidate, repository, busy, error, onAccept, onClose }: Props) {
  const [kind, setKind] = useState<Kind>("own_branch");
  const { verdict, checks, deletes, summary, id } = candidate;
  const claimant = claimantOf(candidate);
  const doubts =
    verdict === "suspect"
      ? checks.filter(({ outcome }) => outcome === "suspect").flatMap(reasonsOf)
      : [];
  if (verdict === "unproven" || verdict === "rejected")
    doubts.push(`${verdictOf(candidate).word}: ${candidate.detail}`);
  const warnings = [...doubts, ...deletes.map((path) => `It deletes ${path}.`)];
  const commits = kind !== "working_tree" && kind !== "file";
  const usualFile = `darner-${id.slice(0, 8)}.diff`;

  function destination(entered: Entered): Destination {
    if (kind === "branch") return { kind, name: entered("branch") };
    if (kind === "request") return { kind, branch: entered("branch") };
    return kind === "file" ? { kind, path: entered("file") ?? usualFile } : { kind };
  }

  return (
    <FormDialog
      title={titleOf(candidate)}
      submit={warnings.length > 0 ? "Accept anyway" : "Accept"}
      busy={busy}
      error={error}
      onClose={onClose}
      onSubmit={(entered) =>
        onAccept({
          destination: destination(entered),
          despite_verdict: verdict !== "verified",
          confirm_deletion: deletes.length > 0,
          subject: entered("subject"),
          ...consentsOf(entered),
        })
      }
    >
      <p>
        For {candidate.proof?.branch ?? "the branch that is checked out"} in {repository.name}.
      </p>
      {claimant !== null && <p>The proof is from {claimant}. Darner proves it again here first.</p>}
      <Bullets>{warnings}</Bullets>
      {doubts.length > 0 && (
        <p className="soft">
          The decision and the commit will say that it was not verified, and why.
        </p>
      )}
      <SelectField
        name="destination"
        label="Land it as"
        value={kind}
        onChange={({ target }) => setKind(target.value as Kind)}
      >
        {Object.entries(DESTINATIONS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
      {(kind === "branch" || kind === "request") && (
        <TextField name="branch" label="New branch" example={`darner/${id.slice(0, 8)}`} />
      )}
      {kind === "file" && <TextField name="file" label="File" example={usualFile} />}
      {commits && <TextField name="subject" label="Subject" example={summary} />}
      {commits && <Consents branch={candidate.proof?.branch} error={error} />}
    </FormDialog>
  );
}

function titleOf({ verdict, deletes }: Candidate) {
  if (verdict === "suspect") return "Accept a suspect patch?";
  if (verdict !== "verified") return "Accept a patch that is not verified?";
  return deletes.length > 0 ? "Accept a patch that deletes files?" : "Accept the patch";
}
