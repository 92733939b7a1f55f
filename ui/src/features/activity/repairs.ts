import { useQuery } from "@tanstack/react-query";

import { useAction } from "../../actions/registry";
import { isDarnerError } from "../../api/errors";
import { engine, type Run } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { showError } from "../../components/toasts";
import { goTo, route } from "../../shell/route";
import { createStore } from "../../store";

/** A repair asked for in this window. It has no run at first, and none if it cannot start. */
export interface Request {
  id: string;
  path: string;
  at: number;
  state: "pending" | "done" | "cancelled" | "failed";
  error?: unknown;
}

/** Newest first; only the latest for each repository. */
export const requests = createStore<Request[]>([]);

export const runOf = (request: Pick<Request, "path" | "at">, runs: Run[]) =>
  runs.findLast((run) => run.repository_path === request.path && run.started_at >= request.at);

export const startRepair = (path: string) => startRun(path, () => engine.fix(path, {}));

/** Starts any work that becomes a run, and shows it. */
export function startRun(path: string, work: () => Promise<unknown>) {
  const at = Date.now();
  const id = `request ${at} ${path}`;
  const others = requests.get().filter((request) => request.path !== path);
  requests.set([{ id, path, at, state: "pending" }, ...others]);
  goTo("activity", id);

  async function settle(state: Request["state"], error?: unknown) {
    await refresh();
    requests.set(requests.get().map((one) => (one.id === id ? { ...one, state, error } : one)));
    const { page, activity } = route.get();
    if (state === "failed" && (page !== "activity" || activity !== id)) showError(error);
  }

  work().then(
    () => settle("done"),
    (error: unknown) =>
      settle(isDarnerError(error) && error.code === "cancelled" ? "cancelled" : "failed", error),
  );
}

/** Binds "start a repair" to a repository, unless one is under way there. */
export function useRepairAction(path: string) {
  const run = useQuery(queries.runs).data?.find(
    ({ repository_path, state }) => repository_path === path && state === "running",
  );
  const asked = requests.useValue().some((one) => one.path === path && one.state === "pending");
  const canStart = !run && !asked;
  useAction("startRepair", () => startRepair(path), canStart);
  return { run, canStart };
}
