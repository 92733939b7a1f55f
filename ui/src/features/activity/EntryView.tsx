import { useMutation, useQuery } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine, type Run } from "../../api/generated";
import { queries } from "../../api/queries";
import { Fact, Figures } from "../../components/Facts";
import { ItemHeader } from "../../components/Listing";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Status } from "../../components/Status";
import { Stopwatch } from "../../components/Time";
import { showError } from "../../components/toasts";
import { goTo } from "../../shell/route";
import { clock, dateAndTime, folderName, shortId } from "../../text/format";
import { RUN_STATES, STAGES } from "../../text/words";
import { DefectLinks } from "../queue/DefectLinks";
import { EventLog } from "./EventLog";
import type { Entry } from "./entries";
import { useRepairAction } from "./repairs";

export function EntryView({ entry }: { entry: Entry }) {
  const { run, request } = entry;
  const { canStart } = useRepairAction(entry.path);
  const defects = (useQuery(queries.summaries).data ?? []).filter(
    ({ repository, last_seen }) =>
      run && repository.path === entry.path && last_seen >= run.started_at,
  );
  const waiting = defects.find(({ status }) => status === "needs_review");
  useAction("reviewRun", () => goTo("queue", waiting?.id), waiting !== undefined);

  return (
    <>
      <ItemHeader
        title={folderName(entry.path)}
        details={
          <>
            <Status state={entry.state} />
            <span>{dateAndTime(entry.startedAt)}</span>
            {run && <code>{shortId(run.id)}</code>}
          </>
        }
      >
        {run?.state === "running" && <CancelButton run={run} />}
        {canStart && <ActionButton action="startRepair">Repair again</ActionButton>}
        {waiting && (
          <ActionButton action="reviewRun" variant="primary">
            Review
          </ActionButton>
        )}
      </ItemHeader>
      <div className="item-body narrow">
        {request?.state === "failed" && <ErrorNotice error={request.error} />}
        {!run && request?.state === "pending" && (
          <Notice tone="busy" title="Starting">
            Finding the tests and setting up the sandbox.
          </Notice>
        )}
        {!run && request?.state === "done" && (
          <Notice tone="good" title="The repair has ended">
            Anything that it found is in the queue.
          </Notice>
        )}
        {run && <Progress run={run} />}
        <DefectLinks defects={defects} />
        {run && <EventLog run={run} />}
      </div>
    </>
  );
}

function CancelButton({ run }: { run: Run }) {
  const cancel = useMutation({ mutationFn: () => engine.cancelRun(run.id), onError: showError });
  const stopping = cancel.isPending || cancel.isSuccess;
  useAction("cancelRun", () => cancel.mutate(), !stopping);
  return (
    <ActionButton action="cancelRun" busy={stopping} showKeys={!stopping}>
      {stopping ? "Stopping" : "Cancel"}
    </ActionButton>
  );
}

function Progress({ run }: { run: Run }) {
  const latest = run.events.at(-1);
  const running = run.state === "running";
  const endedAt = run.ended_at ?? latest?.at ?? run.started_at;
  return (
    <>
      {latest && <Notice tone={RUN_STATES[run.state].tone} title={latest.message} />}
      <Figures>
        <Fact name={running ? "Stage" : "Last stage"}>{STAGES[latest?.stage ?? "snapshot"]}</Fact>
        <Fact name="Elapsed">
          {running ? <Stopwatch since={run.started_at} /> : clock(endedAt - run.started_at)}
        </Fact>
        <Fact name="Candidates tried">{run.tried}</Fact>
      </Figures>
    </>
  );
}
