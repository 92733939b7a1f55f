import { useAction } from "../../actions/registry";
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

/** A defect's job, as its card shows it. */
export function JobNotice({ job, quiet }: Props) {
  const { cancel, retry, consent, buttons, dialog } = useJobActions(job);
  useAction("cancelRun", () => cancel?.(), cancel !== undefined);
  useAction("retryJob", () => retry?.(), retry !== undefined);
  useAction("allowJob", () => consent?.(), consent !== undefined);
  const { title, body } = describeJob(job);
  // What a finished job found is on the card itself.
  const isShown = job.state === "held" || (!quiet && job.state !== "done");
  return (
    <>
      {isShown && (
        <Notice tone={JOB_STATES[job.state].tone} title={title} action={buttons}>
          {body}
        </Notice>
      )}
      {dialog}
    </>
  );
}
