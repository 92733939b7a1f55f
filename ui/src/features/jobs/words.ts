import type { Job, JobState } from "../../api/generated";

const WORDS: Record<JobState, { title: string; otherwise?: string }> = {
  held: { title: "This code is from a fork", otherwise: "None of it runs here until you consent." },
  running: { title: "The job is running" },
  queued: {
    title: "The job waits for its turn",
    otherwise: "Checks go first, then the default branch, the more severe and the more frequent.",
  },
  failed: { title: "The job could not run" },
  done: { title: "The job is done" },
  cancelled: { title: "The job was cancelled" },
  superseded: {
    title: "The job is no longer needed",
    otherwise: "A newer commit took its place, or its defect was closed.",
  },
};

export function describeJob({ state, detail }: Job) {
  const { title, otherwise } = WORDS[state];
  return { title, body: detail || otherwise };
}
