import type { UseMutationResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import { engine } from "../api/generated";
import { FormDialog } from "./FormDialog";
import { PathField } from "./PathField";

interface Props<Input> {
  title: string;
  submit: string;
  change: Pick<UseMutationResult<unknown, Error, Input>, "isPending" | "error"> & {
    mutate: (input: Input) => void;
  };
  onClose: () => void;
  /** What the user should know about the files. */
  children?: ReactNode;
}

export function WriteFileDialog(props: Props<string> & { example: string }) {
  const { change, example, children, ...dialog } = props;
  const [file, setFile] = useState("");
  return (
    <FormDialog
      {...dialog}
      busy={change.isPending}
      incomplete={file.trim() === ""}
      error={change.error}
      onSubmit={() => change.mutate(file.trim())}
    >
      <PathField
        name="file"
        label="File to write or replace"
        example={example}
        value={file}
        onChange={setFile}
        pick={() => engine.pickNewFile(dialog.title)}
      />
      {children && <p className="soft">{children}</p>}
    </FormDialog>
  );
}

export function ReadShardsDialog(props: Props<string[]> & { extension: string }) {
  const { change, extension, children, ...dialog } = props;
  const [typed, setTyped] = useState<string[]>([]);
  const files = typed.map((path) => path.trim()).filter(Boolean);
  // There is always an empty field for one more.
  const fields = typed.at(-1) === "" ? typed : [...typed, ""];
  return (
    <FormDialog
      {...dialog}
      busy={change.isPending}
      incomplete={files.length === 0}
      error={change.error}
      onSubmit={() => change.mutate(files)}
    >
      <p className="soft">{children}</p>
      {fields.map((path, index) => (
        <PathField
          key={index}
          name={`file${index + 1}`}
          label={`File ${index + 1}`}
          example={`~/shard-${index + 1}.${extension}`}
          value={path}
          onChange={(path) => setTyped(fields.map((old, at) => (at === index ? path : old)))}
          pick={() => engine.pickFile(dialog.title)}
        />
      ))}
    </FormDialog>
  );
}
