import type { Run } from "../../api/generated";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { Stopwatch } from "../../components/Time";
import { goTo } from "../../shell/route";
import { count } from "../../text/format";
import { STAGES } from "../../text/words";
import { entriesOf } from "./entries";
import { requests } from "./repairs";

/** A live run, as other pages show it. */
export function RunningNotice({ run }: { run: Run }) {
  const latest = run.events.at(-1);
  const watch = () =>
    goTo("activity", entriesOf([run], requests.get()).find((entry) => entry.run)?.id);
  return (
    <Notice
      tone="busy"
      title={latest?.message ?? "Starting the repair"}
      action={<Button onClick={watch}>Watch</Button>}
    >
      {STAGES[latest?.stage ?? "snapshot"]} · <Stopwatch since={run.started_at} /> ·{" "}
      {count(run.tried, "candidate")} tried
    </Notice>
  );
}
