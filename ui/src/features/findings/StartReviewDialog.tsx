import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { engine, type Reviewed } from "../../api/generated";
import { queries } from "../../api/queries";
import {
  CheckField,
  FormDialog,
  NumberField,
  SelectField,
  TextField,
  type Entered,
} from "../../components/FormDialog";
import { Loaded } from "../../components/Loaded";
import { PathField } from "../../components/PathField";
import { Options } from "../evaluation/Options";
import { RepositoryField } from "../repositories/RepositoryField";
import { forget, startReview, type ReviewRequest } from "./requests";

const KINDS = {
  uncommitted: "All that is not committed",
  staged: "What is staged",
  branch: "A branch",
  range: "A commit or a range",
  patch: "A patch file",
  request: "A pull or merge request",
};

type Kind = keyof typeof KINDS;

interface Props {
  /** The form starts from it, and takes its place. */
  failed?: ReviewRequest;
  /** The repository to offer first. */
  path?: string;
  onClose: () => void;
}

export function StartReviewDialog({ failed, path, onClose }: Props) {
  const { what: last, options } = failed ?? {};
  const [kind, setKind] = useState<Kind>(
    !last || last.kind === "candidate" ? "uncommitted" : last.kind,
  );
  const known = useQuery(queries.repositories).data;
  const [repository, setRepository] = useState(path ?? known?.[0]?.path ?? "");
  const [file, setFile] = useState(last?.kind === "patch" ? last.file : "");

  function chosen(entered: Entered): Reviewed {
    if (kind === "branch")
      return { kind: "range", range: `${entered("base") ?? ""}...${entered("branch") ?? ""}` };
    if (kind === "range") return { kind, range: entered("range") ?? "HEAD" };
    if (kind === "request") return { kind, number: Number(entered("number")) };
    return kind === "patch" ? { kind, file: file.trim() } : { kind };
  }

  function start(entered: Entered) {
    if (failed) forget(failed.id);
    startReview({
      path: entered("repository") ?? "",
      what: chosen(entered),
      options: {
        no_model: entered("noModel") !== null,
        no_check: entered("noCheck") !== null,
        allow_fork: entered("allowFork") !== null,
        overrides: { test_command: entered("test"), timeout: null },
      },
    });
    onClose();
  }

  return (
    <FormDialog
      title="Review a change"
      submit="Review"
      incomplete={kind === "patch" && file.trim() === ""}
      onSubmit={start}
      onClose={onClose}
    >
      <RepositoryField initial={repository} onChange={setRepository} />
      <SelectField
        name="kind"
        label="The change"
        autoFocus
        value={kind}
        onChange={({ target }) => setKind(target.value as Kind)}
      >
        <Options of={KINDS} />
      </SelectField>
      {kind === "branch" && <BranchFields key={repository} path={repository} />}
      {kind === "range" && (
        <TextField
          name="range"
          label="A commit, or a range such as main..HEAD"
          example="HEAD"
          initial={last?.kind === "range" ? last.range : null}
        />
      )}
      {kind === "patch" && (
        <PathField
          name="file"
          label="File; a relative path starts at the repository"
          example="change.diff"
          value={file}
          onChange={setFile}
          pick={() => engine.pickFile("Choose a patch")}
        />
      )}
      {kind === "request" && (
        <NumberField
          name="number"
          label="Its number"
          required
          max={1_000_000_000}
          defaultValue={last?.kind === "request" ? last.number : ""}
        />
      )}
      <TextField
        name="test"
        label="Test command, instead of the detected one"
        initial={options?.overrides?.test_command}
      />
      <CheckField
        name="noModel"
        label="Ask no model: only the build, analysers and tests"
        initial={options?.no_model}
      />
      <CheckField
        name="noCheck"
        label="Run nothing, and leave the model's findings unchecked"
        initial={options?.no_check}
      />
      {kind === "request" && (
        <CheckField name="allowFork" label="If it is from a fork, run its code in the sandbox" />
      )}
      <p className="soft">Nothing is written to your checkout or to the host.</p>
    </FormDialog>
  );
}

function BranchFields({ path }: { path: string }) {
  return (
    <Loaded query={useQuery(queries.branches(path))} loading="Reading the branches">
      {(branches) => {
        const base = branches.find((it) => it.is_default) ?? branches.at(-1);
        const others = branches.filter((it) => it !== base);
        const options = branches.map(({ name }) => <option key={name}>{name}</option>);
        return (
          <div className="field-pair">
            <SelectField
              name="branch"
              label="Branch"
              defaultValue={(others.find((it) => it.is_checked_out) ?? others[0])?.name}
            >
              {options}
            </SelectField>
            <SelectField name="base" label="To be merged into" defaultValue={base?.name}>
              {options}
            </SelectField>
          </div>
        );
      }}
    </Loaded>
  );
}
