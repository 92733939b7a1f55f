import { engine } from "./api/generated";
import { showError } from "./components/toasts";
import { createStore } from "./store";

/** What a draft is of: a candidate's files, a version of a prompt, or a comment on a defect. */
type Key = `${"patch" | "prompt" | "comment"} ${string}`;

/** Text that is still being written. The engine keeps it, so closing the window loses none. */
export const drafts = createStore<Partial<Record<Key, string>>>({});

const unsaved = new Set<Key>();
let isSaving = false;

export async function loadDrafts() {
  const kept = await engine.drafts();
  drafts.set({ ...kept, ...drafts.get() });
}

export function setDraft(key: Key, text: string | undefined) {
  if (drafts.get()[key] === text) return;
  drafts.set({ ...drafts.get(), [key]: text });
  unsaved.add(key);
  if (!isSaving) void save();
}

/** One call at a time, so that an older text never overwrites a newer one. */
async function save() {
  isSaving = true;
  for (const key of unsaved) {
    unsaved.delete(key);
    await engine.keepDraft(key, drafts.get()[key] ?? null).catch(showError);
  }
  isSaving = false;
}
