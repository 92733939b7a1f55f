import { useQuery } from "@tanstack/react-query";

import type { Job } from "../../api/generated";
import { queries } from "../../api/queries";
import { Copyable } from "../../components/Copyable";
import { Fact, Facts } from "../../components/Facts";
import { Notice } from "../../components/Notice";
import { Age } from "../../components/Time";
import { splitTestName } from "../../text/format";
import { JOB_STATES } from "../../text/words";
import { drawer } from "../activity/drawer";
import { DrawerItem, type Folding } from "../activity/DrawerItem";
import { DefectLinks } from "../queue/DefectLinks";
import { useRepositoryLabel } from "../repositories/useRepositoryLabel";
import { TASKS } from "./tasks";
import { useJobActions } from "./useJobActions";
import { describeJob } from "./words";

export function JobItem({ job, ...folding }: Folding & { job: Job }) {
  const { buttons, dialog } = useJobActions(job);
  const repository = useRepositoryLabel(job.repository);
  return (
    <>
      <DrawerItem
        {...folding}
        title={`${TASKS[job.task.kind].word} in ${repository}: ${splitTestName(job.title).name}`}
        state={JOB_STATES[job.state]}
        note={job.detail || job.occasion.label}
        time={<Age of={job.created_at} />}
        buttons={(job.state !== "done" || folding.isUnfolded) && buttons}
      >
        <JobDetails job={job} />
      </DrawerItem>
      {dialog}
    </>
  );
}

function JobDetails({ job }: { job: Job }) {
  const { task, occasion } = job;
  const defects = (useQuery(queries.summaries).data ?? []).filter(
    ({ id }) => task.kind === "repair" && id === task.defect_id,
  );
  const { title, body } = describeJob(job);
  return (
    <>
      <Notice tone={JOB_STATES[job.state].tone} title={title}>
        {body}
      </Notice>
      <Facts>
        <Fact name="Task">{TASKS[task.kind].description}</Fact>
        {occasion.label && <Fact name="From">{occasion.label}</Fact>}
        {occasion.url && (
          <Fact name="URL">
            <Copyable text={occasion.url} />
          </Fact>
        )}
        <Fact name="Commit">
          {occasion.commit ? <code>{occasion.commit}</code> : "None: the files as they are"}
        </Fact>
        {occasion.merge_commit && (
          <Fact name="Merged in CI as">
            <code>{occasion.merge_commit}</code>
          </Fact>
        )}
        {occasion.branch && (
          <Fact name="Branch">
            {occasion.branch}
            {occasion.from_fork && <span className="soft"> of a fork</span>}
          </Fact>
        )}
        <Fact name="Attempts">{job.attempts}</Fact>
      </Facts>
      <DefectLinks defects={defects} onFollow={() => drawer.set(null)} />
    </>
  );
}
