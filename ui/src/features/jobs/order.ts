import type { Job, JobState } from "../../api/generated";
import { JOB_STATES } from "../../text/words";

export const isOver = (state: JobState) =>
  state !== "held" && state !== "queued" && state !== "running";

const inTurn = (a: Job, b: Job) => b.priority - a.priority || a.created_at - b.created_at;
const newestFirst = (a: Job, b: Job) => b.created_at - a.created_at;

/** The groups that have rows. */
export function groupsOf(jobs: Job[]) {
  return (Object.keys(JOB_STATES) as JobState[])
    .map((state) => ({
      state,
      jobs: jobs.filter((job) => job.state === state).sort(isOver(state) ? newestFirst : inTurn),
    }))
    .filter((group) => group.jobs.length > 0);
}
