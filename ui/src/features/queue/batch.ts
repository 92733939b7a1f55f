import { forgetUndo, hasUndo, showUndoable } from "../../actions/undo";
import { problemOf } from "../../api/errors";
import { refresh } from "../../api/live";
import { dismissTopic, showToast } from "../../components/toasts";
import { createStore } from "../../store";
import { marks } from "./view";

const TOPIC = "batch";
const MOST_EXPLAINED = 5;

export interface Task {
  defectId: string;
  title: string;
  /** Gives what the user has to know of its outcome. */
  run: () => Promise<string | undefined>;
  undo: () => Promise<unknown>;
}

export interface Wording {
  /** As in "Accepting" and "Accepted". */
  doing: string;
  done: string;
  amount: (count: number) => string;
}

export const isBatchRunning = createStore(false);

/** One task after another, while the user goes on. */
export async function runBatch(tasks: Task[], { doing, done, amount }: Wording) {
  const [made, notes, refused] = [[] as Task[], [] as string[], new Map<Task, string>()];
  const stop = new AbortController();
  const action = { name: "stop", label: "Stop", run: () => stop.abort() };
  isBatchRunning.set(true);
  forgetUndo();
  marks.set(new Set());
  for (const [index, task] of tasks.entries()) {
    if (stop.signal.aborted) break;
    const title = `${doing} ${index + 1} of ${amount(tasks.length)}`;
    showToast({ tone: "busy", title, body: task.title, topic: TOPIC, action });
    try {
      notes.push((await task.run()) ?? "");
      made.push(task);
    } catch (error) {
      refused.set(task, problemOf(error).message);
    }
  }
  await refresh();
  dismissTopic(TOPIC);
  isBatchRunning.set(false);

  if (refused.size > 0) {
    const select = () => marks.set(new Set([...refused.keys()].map(({ defectId }) => defectId)));
    const reasons = [...refused]
      .slice(0, MOST_EXPLAINED)
      .map(([{ title }, why]) => `${title}: ${why}`);
    const title = `Not ${done.toLowerCase()}: ${amount(refused.size)}`;
    showToast({
      tone: "bad",
      title,
      body: reasons.join("\n"),
      topic: TOPIC,
      action: { name: "select", label: "Select", run: select },
    });
  }
  if (made.length === 0) return;
  const body = notes.filter(Boolean).join(" ") || undefined;
  // Ctrl+Z stays with whatever the user has done meanwhile.
  const topic = hasUndo() ? "batch done" : undefined;
  showUndoable({ tone: "good", title: `${done} ${amount(made.length)}`, body, topic }, async () => {
    // The latest first, since only a branch's last commit can be removed. A refusal keeps the rest.
    for (const task of made.toReversed()) {
      await task.undo();
      made.pop();
    }
    return undefined;
  });
}
