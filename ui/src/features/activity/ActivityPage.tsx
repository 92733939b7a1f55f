import "./activity.css";

import { useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import type { Run } from "../../api/generated";
import { queries } from "../../api/queries";
import { Empty } from "../../components/Empty";
import { Listing, Row } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Spinner, Status } from "../../components/Status";
import { Age } from "../../components/Time";
import { select, useSelection } from "../../shell/route";
import { folderName } from "../../text/format";
import { entriesOf } from "./entries";
import { EntryView } from "./EntryView";
import { requests } from "./repairs";

export function ActivityPage() {
  return (
    <Loaded query={useQuery(queries.runs)} loading="Reading the runs">
      {(runs) => <Entries runs={runs} />}
    </Loaded>
  );
}

function Entries({ runs }: { runs: Run[] }) {
  const entries = entriesOf(runs, requests.useValue());
  const ids = entries.map(({ id }) => id);
  const selected = useSelection("activity", ids);
  const entry = entries.find(({ id }) => id === selected);
  const choose = (id: string) => select("activity", id);

  if (!entry) {
    return (
      <Empty
        icon={<Activity />}
        title="No runs yet"
        action={<ActionButton action="goToRepositories" />}
      >
        Start a repair from a repository, or run <code>darner fix</code> in one. Either shows here
        as it happens.
      </Empty>
    );
  }
  return (
    <Listing
      label="Runs"
      ids={ids}
      selected={selected}
      onSelect={choose}
      rows={entries.map(({ id, path, state, startedAt, run }) => (
        <Row key={id} selected={id === selected} onSelect={() => choose(id)}>
          <span className="row-title truncate">{folderName(path)}</span>
          <span className="row-note truncate">{run?.events.at(-1)?.message}</span>
          <span className="row-line row-note">
            <Status state={state} />
            <Age of={startedAt} />
          </span>
        </Row>
      ))}
    >
      <EntryView key={entry.id} entry={entry} />
    </Listing>
  );
}

export function RunningCount() {
  const running = useQuery(queries.runs).data?.filter(({ state }) => state === "running").length;
  if (!running) return null;
  return (
    <span className="tab-count">
      <Spinner /> {running}
    </span>
  );
}
