import { useQuery } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Job } from "../../api/generated";
import { queries } from "../../api/queries";
import { Copyable } from "../../components/Copyable";
import { Fact, Facts } from "../../components/Facts";
import { ItemHeader } from "../../components/Listing";
import { Notice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { Status } from "../../components/Status";
import { goTo } from "../../shell/route";
import { dateAndTime, shortId, splitTestName } from "../../text/format";
import { JOB_STATES } from "../../text/words";
import { DefectLinks } from "../queue/DefectLinks";
import { useJobActions } from "./useJobActions";
import { describeJob } from "./words";
import { TASKS } from "./tasks";

export function JobView({ job }: { job: Job }) {
  const { task, occasion } = job;
  const defects = (useQuery(queries.summaries).data ?? []).filter(
    ({ id }) => task.kind === "repair" && id === task.defect_id,
  );
  const [defect] = defects;
  useAction("reviewRun", () => goTo("queue", defect?.id), defect !== undefined);
  const buttons = useJobActions(job);
  const { title, body } = describeJob(job);

  return (
    <>
      <ItemHeader
        title={splitTestName(job.title).name}
        details={
          <>
            <Status state={JOB_STATES[job.state]} />
            <span>{job.repository.name}</span>
            <span>{dateAndTime(job.created_at)}</span>
            <code>{shortId(job.id)}</code>
          </>
        }
      >
        {buttons}
        {defect?.status === "needs_review" && (
          <ActionButton action="reviewRun" variant="primary">
            Review
          </ActionButton>
        )}
      </ItemHeader>
      <div className="item-body narrow">
        <Notice tone={JOB_STATES[job.state].tone} title={title}>
          {body}
        </Notice>
        <Section title="Job">
          <div className="card">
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
              <Fact name="Priority">
                {job.priority.toLocaleString("en")}{" "}
                <span className="soft">· higher goes first</span>
              </Fact>
              <Fact name="Attempts">{job.attempts}</Fact>
            </Facts>
          </div>
        </Section>
        <DefectLinks defects={defects} />
      </div>
    </>
  );
}
