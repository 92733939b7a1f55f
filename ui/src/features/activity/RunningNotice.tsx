import type { Run } from "../../api/generated";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { Stopwatch } from "../../components/Time";
import { count } from "../../text/format";
import { STAGES } from "../../text/words";
import { showActivity } from "./drawer";
import { CancelButton } from "./RunItem";

/** A live run, on the page where it was started. It has no `run` until the sandbox is set up. */
export function RunningNotice({ run }: { run: Run | undefined }) {
  if (!run) return <Notice tone="busy" title="Finding the tests, and setting up the sandbox" />;
  const latest = run.events.at(-1);
  return (
    <Notice
      tone="busy"
      title={latest?.message ?? "Starting the repair"}
      action={
        <div className="notice-actions">
          <Button name="steps" onClick={() => showActivity(run.id)}>
            Show the steps
          </Button>
          <CancelButton run={run} />
        </div>
      }
    >
      {STAGES[latest?.stage ?? "snapshot"]} · <Stopwatch since={run.started_at} /> ·{" "}
      {count(run.tried, "candidate")} tried
    </Notice>
  );
}
