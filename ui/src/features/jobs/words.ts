import type { Job, JobState } from "../../api/generated";

export const isOver = (state: JobState) =>
  state !== "held" && state !== "queued" && state !== "running";

export function describeJob({ state, detail }: Job): { title: string; body?: string } {
  switch (state) {
    case "held":
      return { title: "This code is from a fork", body: "None of it runs here until you consent." };
    case "queued":
      return {
        title: "The job waits for its turn",
        body:
          detail ||
          "Checks go first, then the default branch, the more severe and the more frequent.",
      };
    case "running":
      return { title: "The job is running", body: detail };
    case "failed":
      return { title: "The job could not run", body: detail };
    case "done":
      return { title: "The job is done", body: detail };
    case "cancelled":
      return { title: "The job was cancelled" };
    case "superseded":
      return { title: "The job is no longer needed", body: detail };
  }
}
