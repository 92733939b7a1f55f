import { useMutation } from "@tanstack/react-query";

import { useAction } from "../../actions/registry";
import { engine, type Decision } from "../../api/generated";
import { refresh } from "../../api/live";
import { showError, showToast } from "../../components/toasts";
import { goTo } from "../../shell/route";
import { createStore } from "../../store";
import { DECISIONS, describeUndoing } from "../../text/words";

export interface Decided {
  id: string;
  defectId: string;
}

/** What the last act decided, oldest first: the queue has moved on by the time that one regrets it.
 * Any later act on a defect empties it, or the key meant for that act would drop a commit. */
export const lastDecided = createStore<Decided[]>([]);

/** The latest first, since only a branch's last commit can be dropped. A refusal keeps the rest. */
async function undoAll(all: Decided[]) {
  const undone: Decision[] = [];
  for (const { id } of [...all].reverse()) {
    undone.push(await engine.undo(id));
    lastDecided.set(lastDecided.get().filter((it) => it.id !== id));
  }
  return undone;
}

export const useUndo = () =>
  useMutation({
    mutationFn: undoAll,
    onSuccess: async ([last, ...others], [first]) => {
      if (!last || !first) return;
      const word = DECISIONS[last.decision].word.toLowerCase();
      showToast(
        others.length === 0
          ? { tone: "quiet", title: `Undone: ${word}`, body: describeUndoing(last) }
          : { tone: "quiet", title: `Undone: ${others.length + 1} patches ${word}` },
      );
      await refresh();
      goTo("queue", first.defectId);
    },
    onError: (error) => {
      showError(error);
      return refresh();
    },
  });

export function useUndoAction() {
  const [last, undo] = [lastDecided.useValue(), useUndo()];
  useAction("undo", () => undo.mutate(last), last.length > 0 && !undo.isPending);
}
