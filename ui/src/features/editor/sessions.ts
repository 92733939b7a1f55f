import { client } from "../../api/client";
import type { Candidate } from "../../api/generated";
import { queries } from "../../api/queries";
import { showToast } from "../../components/toasts";
import { drafts, setDraft } from "../../drafts";
import { createStore } from "../../store";
import type { OpenFile, Workbench } from "./Workbench";

/** By the id of the candidate that is being edited. */
export const sessions = createStore<Partial<Record<string, Workbench>>>({});

/** The candidate that an edit last became. Its proof may outlast the review that began it. */
export const lastVersion = createStore<string | undefined>(undefined);

/** Also one from before the window was closed. */
export const isBeingEdited = (id: string) =>
  sessions.get()[id] !== undefined || drafts.get()[`patch ${id}`] !== undefined;

export async function startEditing(candidate: Candidate) {
  const draft = drafts.get()[`patch ${candidate.id}`];
  // The editor is large, and most reviews never need it.
  const [{ Workbench }, files] = await Promise.all([
    import("./Workbench"),
    draft === undefined
      ? client.query(queries.files(candidate)).then((files) => files.map((file) => ({ file })))
      : (JSON.parse(draft) as OpenFile[]),
  ]);
  if (files.length === 0) {
    showToast({
      tone: "warning",
      title: "This patch writes no UTF-8 file of up to 2 MB",
      body: "`darner edit` opens its diff.",
    });
  } else if (!sessions.get()[candidate.id]) {
    sessions.set({ ...sessions.get(), [candidate.id]: new Workbench(candidate.id, files) });
  }
}

export function stopEditing(id: string) {
  sessions.get()[id]?.close();
  setDraft(`patch ${id}`, undefined);
  sessions.set({ ...sessions.get(), [id]: undefined });
}
