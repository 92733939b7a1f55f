import { useState } from "react";

import { engine, type Gravity, type Topic } from "../../api/generated";
import { FormDialog, NumberField, SelectField, type Entered } from "../../components/FormDialog";
import { reveal } from "../diff/highlight";
import type { FileDiff } from "../diff/parse";
import { Options } from "../evaluation/Options";
import { useChange } from "../evaluation/useChange";
import { SEVERITIES, TOPICS } from "./words";

interface Props {
  review: string;
  files: FileDiff[];
  /** With `line`, what was chosen in the diff. */
  file?: string;
  line?: number;
  onAdded: (id: string) => void;
  onClose: () => void;
}

export function AddFindingDialog({ review, files, onAdded, onClose, ...chosen }: Props) {
  const linesOf = (path: string) =>
    files.find((it) => it.path === path)?.hunks.flatMap(({ lines }) => lines) ?? [];
  const firstAdded = (path: string) =>
    linesOf(path).find(({ kind }) => kind === "added")?.newNumber ?? 1;
  const [file, setFile] = useState(chosen.file ?? files[0]?.path ?? "");
  const [line, setLine] = useState(String(chosen.line ?? firstAdded(file)));
  const [description, setDescription] = useState("");
  const code = linesOf(file)
    .find(({ newNumber }) => newNumber === Number(line))
    ?.text.trim();
  const add = useChange(
    (entered: Entered) =>
      engine.addFinding(review, {
        file,
        line: Number(line),
        category: entered("category") as Topic,
        severity: entered("severity") as Gravity,
        description,
      }),
    ({ id }) => {
      onAdded(id);
      onClose();
    },
  );

  return (
    <FormDialog
      title="Add a missed finding"
      submit="Add"
      busy={add.isPending}
      incomplete={description.trim() === ""}
      error={add.error}
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <div className="finding-place">
        <SelectField
          name="file"
          label="File"
          value={file}
          onChange={({ target }) => {
            setFile(target.value);
            setLine(String(firstAdded(target.value)));
          }}
        >
          <Options of={Object.fromEntries(files.map(({ path }) => [path, path]))} />
        </SelectField>
        <NumberField
          name="line"
          label="Line"
          required
          value={line}
          onChange={({ target }) => setLine(target.value)}
        />
      </div>
      <p className="card output truncate">
        {code ? (
          reveal(code)
        ) : (
          <span className="soft">
            {code === "" ? "An empty line" : "The diff does not show this line"}
          </span>
        )}
      </p>
      <label className="field">
        What is wrong
        <input
          name="description"
          autoFocus
          autoComplete="off"
          value={description}
          onChange={({ target }) => setDescription(target.value)}
        />
      </label>
      <div className="field-pair">
        <SelectField name="category" label="Category">
          <Options of={TOPICS} />
        </SelectField>
        <SelectField name="severity" label="Severity" defaultValue="medium">
          <Options of={SEVERITIES} />
        </SelectField>
      </div>
      <p className="soft">An evaluation of this change will then expect it.</p>
    </FormDialog>
  );
}
