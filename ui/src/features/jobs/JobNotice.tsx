import type { Job } from "../../api/generated";
import { Notice } from "../../components/Notice";
import { JOB_STATES } from "../../text/words";
import { useJobActions } from "./useJobActions";
import { describeJob } from "./words";

interface Props {
  job: Job;
  /** A patch or a live run is on show, so only a question interrupts. The keys work all the same. */
  quiet: boolean;
}

/** A defect's job, as its review shows it. */
export function JobNotice({ job, quiet }: Props) {
  const buttons = useJobActions(job);
  const { title, body } = describeJob(job);
  if (quiet && job.state !== "held") return null;
  // Beside a defect that is still there, a job that is done is no success.
  const tone = job.state === "done" ? "quiet" : JOB_STATES[job.state].tone;
  return (
    <Notice tone={tone} title={title} action={buttons}>
      {body}
    </Notice>
  );
}
