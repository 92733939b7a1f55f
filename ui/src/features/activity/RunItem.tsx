import { useMutation, useQuery } from "@tanstack/react-query";

import { engine, type Run } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { ErrorNotice } from "../../components/Notice";
import { Age, Stopwatch } from "../../components/Time";
import { showError } from "../../components/toasts";
import { folderName } from "../../text/format";
import { DefectLinks } from "../queue/DefectLinks";
import { drawer } from "./drawer";
import { DrawerItem, type Folding } from "./DrawerItem";
import type { Entry } from "./entries";
import { EventLog } from "./EventLog";

export function RunItem({ entry, ...folding }: Folding & { entry: Entry }) {
  const { run, request, path, state, startedAt } = entry;
  const isRunning = run?.state === "running";
  return (
    <DrawerItem
      {...folding}
      title={folderName(path)}
      state={state}
      note={run?.events.at(-1)?.message}
      time={isRunning ? <Stopwatch since={startedAt} /> : <Age of={startedAt} />}
      buttons={isRunning && <CancelButton run={run} />}
    >
      {request?.state === "failed" && <ErrorNotice error={request.error} />}
      {run && <Found run={run} />}
      {run && <EventLog run={run} />}
    </DrawerItem>
  );
}

function Found({ run }: { run: Run }) {
  const defects = (useQuery(queries.summaries).data ?? []).filter(
    ({ repository, last_seen }) =>
      repository.path === run.repository_path &&
      last_seen >= run.started_at &&
      last_seen <= (run.ended_at ?? Infinity),
  );
  return <DefectLinks defects={defects} onFollow={() => drawer.set(null)} />;
}

export function CancelButton({ run }: { run: Run }) {
  const cancel = useMutation({ mutationFn: () => engine.cancelRun(run.id), onError: showError });
  const isStopping = cancel.isPending || cancel.isSuccess;
  return (
    <Button name="cancel" busy={isStopping} onClick={() => cancel.mutate()}>
      {isStopping ? "Stopping" : "Cancel"}
    </Button>
  );
}
