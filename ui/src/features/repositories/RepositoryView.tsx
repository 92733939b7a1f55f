import { useQuery } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import type { Repository } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Disclosure, Section } from "../../components/Section";
import { useRepairAction } from "../activity/repairs";
import { RunningNotice } from "../activity/RunningNotice";
import { DefectLinks } from "../queue/DefectLinks";
import { SourceLinks } from "../sources/SourceLinks";
import { TeamSection } from "../team/TeamSection";
import { AutoMerge } from "./AutoMerge";
import { Checklist } from "./Checklist";
import { Detected } from "./Detected";
import { RepositoryActions } from "./RepositoryActions";
import { RepositoryTools } from "./RepositoryTools";
import { useRepositoryLabel } from "./useRepositoryLabel";

export function RepositoryView({ repository }: { repository: Repository }) {
  const { path } = repository;
  const detection = useQuery(queries.detection(path));
  const { run, request, isBusy } = useRepairAction(path);
  const defects =
    useQuery(queries.summaries).data?.filter((it) => it.repository.path === path) ?? [];

  return (
    <>
      <ItemHeader
        title={useRepositoryLabel(repository)}
        details={<code className="truncate">{path}</code>}
      >
        <ActionButton action="startRepair" variant="primary" disabled={isBusy} />
      </ItemHeader>
      <div className="item-body narrow">
        <Loaded query={detection} loading="Looking for tests and a sandbox">
          {(found) => <Checklist path={path} detection={found} />}
        </Loaded>
        {run && <RunningNotice run={run} />}
        {request?.state === "failed" && <ErrorNotice error={request.error} />}
        {request?.summary && <Notice tone="attention" title={request.summary} />}
        {defects.length === 0 && !run && !request && (
          <Notice tone="quiet" title="No defects yet">
            Start a repair, and Darner looks for failing tests and for their fixes.
          </Notice>
        )}
        <DefectLinks defects={defects} />
        <Disclosure title="Tests, sandbox and tools">
          <div className="stack">
            <Section
              title="Detected"
              aside={
                <Button
                  variant="ghost"
                  disabled={detection.isFetching}
                  onClick={() => void detection.refetch()}
                >
                  Check again
                </Button>
              }
            >
              {detection.data && <Detected detection={detection.data} />}
            </Section>
            <RepositoryTools path={path} isBusy={isBusy} />
          </div>
        </Disclosure>
        <Disclosure title="Sources, team and auto-merge">
          <div className="stack">
            <SourceLinks repository={repository} />
            <TeamSection path={path} />
            <AutoMerge path={path} />
          </div>
        </Disclosure>
      </div>
      <RepositoryActions path={path} isBusy={isBusy} />
    </>
  );
}
