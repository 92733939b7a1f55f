import { refresh } from "../api/live";
import { showError, showToast, toasts, type Toast } from "../components/toasts";
import { createStore } from "../store";
import { useAction } from "./registry";

/** Takes an action back, and gives what the user should know of that. */
export type Undo = () => Promise<string | undefined>;

/** Only the very last action has the key, or a press that is meant for it could drop a commit. */
const last = createStore<(() => void) | null>(null);

export const forgetUndo = () => last.set(null);

export const hasUndo = () => last.get() !== null;

/** Says what was done, with a button that undoes it. A toast with a topic leaves the key as it is. */
export function showUndoable(toast: Toast, undo: Undo) {
  let isUnderWay = false;
  async function run() {
    if (isUnderWay) return;
    isUnderWay = true;
    if (last.get() === start) forgetUndo();
    try {
      const body = await undo();
      toasts.set(toasts.get().filter(({ action }) => action?.run !== start));
      showToast({ tone: "quiet", title: `Undone. ${toast.title}`, body });
    } catch (error) {
      showError(error);
      isUnderWay = false;
      // What stood in its way may be mended.
      last.set(last.get() ?? start);
    }
    await refresh();
  }
  const start = () => void run();
  if (toast.topic === undefined) last.set(start);
  showToast({ ...toast, action: { name: "undo", label: "Undo", run: start } });
}

export function useUndoAction() {
  const undo = last.useValue();
  useAction("undo", () => undo?.(), undo !== null);
}
