import { useState } from "react";

import { engine, type Log } from "../../api/generated";
import { FormDialog, TextField } from "../../components/FormDialog";
import { PathField } from "../../components/PathField";
import { RepositoryField } from "../repositories/RepositoryField";
import { importLogs } from "./importing";
import { nameOf } from "./logs";

/** Asks where `logs` belong, and for the log itself when none was brought. */
export function ImportDialog({ logs, onClose }: { logs: Log[]; onClose: () => void }) {
  const [text, setText] = useState("");
  const [file, setFile] = useState("");
  const wasBrought = logs.length > 0;
  const all = [...logs];
  if (!wasBrought && text.trim()) all.push({ kind: "text", text });
  if (!wasBrought && file.trim()) all.push({ kind: "file", path: file.trim() });

  return (
    <FormDialog
      title="Import a log"
      submit="Import"
      incomplete={all.length === 0}
      onClose={onClose}
      onSubmit={(entered) => void importLogs(entered("repository") ?? "", all, entered("commit"))}
    >
      {wasBrought ? (
        <p className="import-name">{logs.map(nameOf).join(", ")}</p>
      ) : (
        <>
          <label className="field">
            A CI log, test report, analyser's output or stack trace
            <textarea
              name="text"
              className="mono"
              placeholder="Paste it here"
              rows={7}
              wrap="off"
              autoFocus
              spellCheck={false}
              value={text}
              onChange={(event) => setText(event.target.value)}
            />
          </label>
          <PathField
            name="file"
            label="Or a file"
            example="logs.zip"
            value={file}
            onChange={setFile}
            pick={() => engine.pickFile("Import a log")}
          />
        </>
      )}
      <RepositoryField autoFocus={wasBrought} />
      <TextField
        name="commit"
        label="Commit where it failed, if you know it"
        example="Otherwise the files as they are now"
      />
    </FormDialog>
  );
}
