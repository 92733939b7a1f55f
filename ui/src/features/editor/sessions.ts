import { client } from "../../api/client";
import { engine, type Candidate, type Defect } from "../../api/generated";
import { queries } from "../../api/queries";
import { showToast } from "../../components/toasts";
import { drafts, setDraft } from "../../drafts";
import { createStore } from "../../store";
import type { OpenFile, Workbench } from "./Workbench";

/** By the id of the candidate that is being edited, or of the defect that is getting its first patch. */
export const sessions = createStore<Partial<Record<string, Workbench>>>({});

/** The candidate that an edit or a revision last became. Its proof may outlast the review that began it. */
export const lastVersion = createStore<string | undefined>(undefined);

/** Also one from before the window was closed. */
export const isBeingEdited = (id: string) =>
  sessions.get()[id] !== undefined || drafts.get()[`patch ${id}`] !== undefined;

export const startEditing = (candidate: Candidate) =>
  open(candidate.id, async () =>
    (await client.query(queries.files(candidate))).map((file) => ({ file })),
  );

/** For a defect with no patch. It opens the files that likely hold the cause, each at that line. */
export const startWriting = ({ id, suspects }: Defect) =>
  open(id, async () =>
    (await engine.patchedFiles(id)).map((file) => {
      const suspect = suspects.find((it) => it.file === file.path);
      return { file, line: suspect?.lines[0]?.line ?? suspect?.start_line };
    }),
  );

async function open(id: string, read: () => Promise<OpenFile[]>) {
  const draft = drafts.get()[`patch ${id}`];
  // The editor is large, and most reviews never need it.
  const [{ Workbench }, files] = await Promise.all([
    import("./Workbench"),
    draft === undefined ? read() : (JSON.parse(draft) as OpenFile[]),
  ]);
  if (files.length === 0) {
    showToast({
      tone: "warning",
      title: "There is no UTF-8 file of up to 2 MB to open here",
      body: "Make the change in your own editor. Then choose “Repair or verify” in the command palette.",
    });
  } else if (!sessions.get()[id]) {
    sessions.set({ ...sessions.get(), [id]: new Workbench(id, files) });
  }
}

export function stopEditing(id: string) {
  sessions.get()[id]?.close();
  setDraft(`patch ${id}`, undefined);
  sessions.set({ ...sessions.get(), [id]: undefined });
}
