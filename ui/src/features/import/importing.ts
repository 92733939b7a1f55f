import { focusedField, isDialogOpen } from "../../actions/useKeyboard";
import { client } from "../../api/client";
import { onFilesDropped } from "../../api/drops";
import { problemOf, type Problem } from "../../api/errors";
import { engine, type Imported, type Log } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { showError, showToast } from "../../components/toasts";
import { createStore } from "../../store";
import { CONCLUSIONS } from "../../text/words";
import { nameOf, refusalOf } from "./logs";

export type Result = { name: string } & ({ imported: Imported } | { problem: Problem });

/** With no logs, `ask` asks for one. */
type Step =
  | { step: "ask"; logs: Log[] }
  | { step: "read"; logs: Log[] }
  | { step: "done"; results: Result[] };

/** What the import dialog shows; null while it is closed. */
export const importing = createStore<Step | null>(null);

async function read(path: string, log: Log, commit: string | null): Promise<Result> {
  const name = nameOf(log);
  const problem = refusalOf(log);
  if (problem) return { name, problem };
  return engine.import(path, log, commit).then(
    (imported) => ({ name, imported }),
    (error: unknown) => ({ name, problem: problemOf(error) }),
  );
}

function announce(result: Result) {
  if ("problem" in result) {
    showError(result.problem);
  } else {
    const { tone } = CONCLUSIONS[result.imported.conclusion];
    showToast({ tone, title: result.name, body: result.imported.summary });
  }
}

/** Goes on if the dialog is closed, and then ends in a toast. */
export async function importLogs(path: string, logs: Log[], commit: string | null) {
  const reading = { step: "read", logs } as const;
  importing.set(reading);
  const results = [];
  for (const log of logs) results.push(await read(path, log, commit));
  await refresh();
  if (importing.get() === reading) importing.set({ step: "done", results });
  else results.forEach(announce);
}

function receive(logs: Log[]) {
  const [first, ...others] = client.getQueryData(queries.repositories.queryKey) ?? [];
  if (!first) {
    const body = "A log's failures are looked for in a repository's files.";
    showToast({ tone: "warning", title: "Add a repository first", body });
  } else if (others.length > 0) {
    importing.set({ step: "ask", logs });
  } else {
    void importLogs(first.path, logs, null);
  }
}

/** Takes text that is pasted, and files that are dropped, anywhere on the window. */
export async function acceptLogs() {
  window.addEventListener("paste", (event) => {
    if (focusedField() || isDialogOpen()) return;
    const text = event.clipboardData?.getData("text/plain");
    if (text?.trim()) receive([{ kind: "text", text }]);
  });
  await onFilesDropped((paths) => receive(paths.map((path) => ({ kind: "file", path }))));
}
