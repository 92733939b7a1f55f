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
import { jobsOf } from "./jobs";
import { JobView } from "./JobView";
import { requests } from "./repairs";

export function ActivityPage() {
  return (
    <Loaded query={useQuery(queries.runs)} loading="Reading the runs">
      {(runs) => <Jobs runs={runs} />}
    </Loaded>
  );
}

function Jobs({ runs }: { runs: Run[] }) {
  const jobs = jobsOf(runs, requests.useValue());
  const ids = jobs.map(({ id }) => id);
  const selected = useSelection("activity", ids);
  const job = jobs.find(({ id }) => id === selected);
  const choose = (id: string) => select("activity", id);

  if (!job) {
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
      rows={jobs.map(({ id, path, state, startedAt, run }) => (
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
      <JobView key={job.id} job={job} />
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
