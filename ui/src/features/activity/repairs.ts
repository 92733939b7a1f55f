import { useQuery } from "@tanstack/react-query";

import { useAction } from "../../actions/registry";
import { isDarnerError } from "../../api/errors";
import { engine, type Run, type Signal } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { showErrorWith, showToast } from "../../components/toasts";
import { goTo, route } from "../../shell/route";
import { createStore } from "../../store";
import { folderName } from "../../text/format";

/** A repair asked for in this window. It has no run at first, and none if it cannot start. */
export interface Request {
  id: string;
  path: string;
  at: number;
  state: "pending" | "done" | "cancelled" | "failed";
  /** What it came to. */
  summary?: string;
  error?: unknown;
}

type Outcome = [summary: string, defectIds: string[]];

/** Newest first; only the latest for each repository. */
export const requests = createStore<Request[]>([]);

export const runOf = (request: Pick<Request, "path" | "at">, runs: Run[]) =>
  runs.findLast((run) => run.repository_path === request.path && run.started_at >= request.at);

export const startRepair = (path: string, signal: Partial<Signal> = {}) =>
  startRun(path, () => engine.fix(path, signal));

/** Starts any work that becomes a run. The user stays where they are, and hears of its end. */
export function startRun(path: string, work: () => Promise<Outcome>) {
  const at = Date.now();
  const id = `request ${at} ${path}`;
  const others = requests.get().filter((request) => request.path !== path);
  requests.set([{ id, path, at, state: "pending" }, ...others]);

  async function settle(end: Partial<Request>) {
    await refresh();
    requests.set(requests.get().map((one) => (one.id === id ? { ...one, ...end } : one)));
  }
  const isOnItsPage = () =>
    route.get().page === "repositories" && route.get().repositories === path;

  work().then(
    async ([summary, defectIds]) => {
      await settle({ state: "done", summary });
      const { page, queue = "" } = route.get();
      const [first] = page === "queue" && defectIds.includes(queue) ? [] : defectIds;
      const action = first
        ? { name: "review", label: "Review", run: () => goTo("queue", first) }
        : undefined;
      if (!isOnItsPage()) showToast({ tone: "attention", title: summary, action });
    },
    async (error: unknown) => {
      const isCancelled = isDarnerError(error) && error.code === "cancelled";
      await settle({ state: isCancelled ? "cancelled" : "failed", error });
      if (!isCancelled && !isOnItsPage())
        showErrorWith(error, {
          name: "open",
          label: `Open ${folderName(path)}`,
          run: () => goTo("repositories", path),
        });
    },
  );
}

/** What is under way in a repository, and how the last thing that was asked for here ended. */
function useWorkIn(path: string) {
  const run = useQuery(queries.runs).data?.find(
    ({ repository_path, state }) => repository_path === path && state === "running",
  );
  const request = requests.useValue().find((one) => one.path === path);
  return { run, request, isBusy: run !== undefined || request?.state === "pending" };
}

/** Binds "start a repair", unless one is under way there. */
export function useRepairAction(path: string, signal: Partial<Signal> = {}) {
  const work = useWorkIn(path);
  useAction("startRepair", () => startRepair(path, signal), !work.isBusy);
  return work;
}
