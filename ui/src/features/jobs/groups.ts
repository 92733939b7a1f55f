import type { Job, JobState } from "../../api/generated";
import { JOB_STATES } from "../../text/words";

export const isOver = (state: JobState) =>
  state !== "held" && state !== "queued" && state !== "running";

/** The groups that have rows. Within each, the engine's order is kept: that of their turn. */
export function groupsOf(jobs: Job[]) {
  return (Object.keys(JOB_STATES) as JobState[])
    .map((state) => ({ state, jobs: jobs.filter((job) => job.state === state) }))
    .filter((group) => group.jobs.length > 0);
}
