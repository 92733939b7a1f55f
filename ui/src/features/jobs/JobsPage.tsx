import { useQuery } from "@tanstack/react-query";
import { ListOrdered } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import type { Job } from "../../api/generated";
import { queries } from "../../api/queries";
import { Empty } from "../../components/Empty";
import { Listing, Row, RowGroup } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Age } from "../../components/Time";
import { select, useSelection } from "../../shell/route";
import { splitTestName } from "../../text/format";
import { JOB_STATES } from "../../text/words";
import { JobView } from "./JobView";
import { groupsOf, isOver } from "./groups";
import { TASKS } from "./tasks";

export function JobsPage() {
  return (
    <Loaded query={useQuery(queries.jobs)} loading="Reading the jobs">
      {(jobs) => <Jobs jobs={jobs} />}
    </Loaded>
  );
}

const choose = (id: string) => select("jobs", id);

function Jobs({ jobs }: { jobs: Job[] }) {
  const groups = groupsOf(jobs);
  const ids = groups.flatMap((group) => group.jobs.map(({ id }) => id));
  const selected = useSelection("jobs", ids);
  const job = jobs.find(({ id }) => id === selected);

  if (!job) {
    return (
      <Empty
        icon={<ListOrdered />}
        title="No jobs yet"
        action={<ActionButton action="connectSource" />}
      >
        Connect a source, or paste a log. The checks and repairs that follow take their turn here.
      </Empty>
    );
  }
  return (
    <Listing
      label="Jobs"
      ids={ids}
      selected={selected}
      onSelect={choose}
      rows={groups.map(({ state, jobs }) => (
        <RowGroup key={state} title={JOB_STATES[state].word} tone={JOB_STATES[state].tone}>
          {jobs.map(({ id, title, task, detail, occasion, repository, created_at }, index) => (
            <Row key={id} selected={id === selected} onSelect={() => choose(id)}>
              <span className="row-title truncate" title={title}>
                {splitTestName(title).name}
              </span>
              <span className="row-note truncate">{detail || occasion.label}</span>
              <span className="row-line">
                <span className="details">
                  <span>{TASKS[task.kind].word}</span>
                  <span className="truncate">{repository.name}</span>
                  <Age of={created_at} />
                </span>
                {state === "queued" && <span className="row-note">#{index + 1}</span>}
              </span>
            </Row>
          ))}
        </RowGroup>
      ))}
    >
      <JobView key={job.id} job={job} />
    </Listing>
  );
}

export function PendingCount() {
  const pending = useQuery(queries.jobs).data?.filter(({ state }) => !isOver(state)).length;
  return pending ? <span className="tab-count">{pending}</span> : null;
}
