import type { Run } from "../../api/generated";
import { RUN_STATES, type State } from "../../text/words";
import { runOf, type Request } from "./repairs";

/** A row of Activity: a run, the request for one, or both. */
export interface Entry {
  id: string;
  path: string;
  startedAt: number;
  state: State;
  run?: Run;
  request?: Request;
}

const REQUEST_STATES: Record<Request["state"], State> = {
  pending: { word: "Starting", tone: "busy" },
  done: RUN_STATES.finished,
  cancelled: RUN_STATES.stopped,
  failed: { word: "Could not run", tone: "bad" },
};

/** Newest first. A request keeps its row, and so the selection, when its run appears. */
export function entriesOf(runs: Run[], requests: Request[]): Entry[] {
  const asked = requests.map((request) => {
    const run = runOf(request, runs);
    const state = run ? RUN_STATES[run.state] : REQUEST_STATES[request.state];
    return { id: request.id, path: request.path, startedAt: request.at, state, run, request };
  });
  const others = runs
    .filter((run) => !asked.some((entry) => entry.run === run))
    .map((run) => ({
      id: run.id,
      path: run.repository_path,
      startedAt: run.started_at,
      state: RUN_STATES[run.state],
      run,
    }));
  return [...asked, ...others].sort((a, b) => b.startedAt - a.startedAt);
}
