import { useQuery } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import type { DetectedPackage, Detection, Repository } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Fact, Facts } from "../../components/Facts";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { ErrorNotice } from "../../components/Notice";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { ISOLATIONS } from "../../text/words";
import { useRepairAction } from "../activity/repairs";
import { RunningNotice } from "../activity/RunningNotice";
import { DefectLinks } from "../queue/DefectLinks";
import { SourceLinks } from "../sources/SourceLinks";
import { TeamSection } from "../team/TeamSection";
import { AutoMerge } from "./AutoMerge";
import { RepositoryTools } from "./RepositoryTools";
import { TestTrial } from "./TestTrial";

export function RepositoryView({ repository }: { repository: Repository }) {
  const detection = useQuery(queries.detection(repository.path));
  const { run, canStart } = useRepairAction(repository.path);
  const defects = useQuery(queries.summaries).data?.filter(
    (defect) => defect.repository.path === repository.path,
  );

  return (
    <>
      <ItemHeader
        title={repository.name}
        details={<code className="truncate">{repository.path}</code>}
      >
        <ActionButton action="startRepair" variant="primary" disabled={!canStart} />
      </ItemHeader>
      <div className="item-body narrow">
        {run && <RunningNotice run={run} />}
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
          <Loaded query={detection} loading="Looking for tests and a sandbox">
            {(found) => <Detected detection={found} />}
          </Loaded>
        </Section>
        {detection.data?.packages[0] && <TestTrial path={repository.path} />}
        <RepositoryTools
          path={repository.path}
          allowed={detection.data?.loosened ?? []}
          canStart={canStart}
          onChanged={() => void detection.refetch()}
        />
        <AutoMerge path={repository.path} />
        <TeamSection path={repository.path} />
        <SourceLinks repository={repository} />
        <DefectLinks defects={defects ?? []} />
      </div>
    </>
  );
}

function Detected({ detection }: { detection: Detection }) {
  const { problems, packages, isolation, loosened, model, ci } = detection;
  return (
    <>
      {problems.map((problem) => (
        <ErrorNotice key={problem.message} error={problem} />
      ))}
      <div className="card detected">
        {packages.map((found) => (
          <Package key={`${found.path} ${found.toolchain}`} found={found} />
        ))}
        <Facts>
          <Fact name="Sandbox">{isolation ? ISOLATIONS[isolation] : "None works here"}</Fact>
          {loosened.length > 0 && <Fact name="Also allowed">{loosened.join(", ")}</Fact>}
          <Fact name="CI">
            <span className="row-line">
              {ci.join(", ") || "None found"}
              {ci.length > 0 && (
                <ActionButton action="connectSource" variant="ghost" showKeys={false}>
                  Connect…
                </ActionButton>
              )}
            </span>
          </Fact>
          <Fact name="Model">
            <span className="row-line">
              {model ?? "None, so patches come from repair templates"}
              {model === null && (
                <ActionButton action="goToModels" variant="ghost" showKeys={false}>
                  Connect…
                </ActionButton>
              )}
            </span>
          </Fact>
        </Facts>
      </div>
    </>
  );
}

function Package({ found }: { found: DetectedPackage }) {
  return (
    <Facts>
      <Fact name="Toolchain">
        {found.toolchain}
        {found.path !== "." && <span className="soft"> in {found.path}</span>}
      </Fact>
      <Fact name="Tests">
        <code>{found.test_command}</code>
      </Fact>
      {found.analysers.length > 0 && (
        <Fact name="Analysers">
          {found.analysers.map(({ name, missing }) => (
            <p key={name}>
              {name}{" "}
              <span className="soft">
                · <Prose>{missing ?? "ready"}</Prose>
              </span>
            </p>
          ))}
        </Fact>
      )}
      {found.lacking.length > 0 && (
        <Fact name="Not installed">
          <p className="tone-warning">{found.lacking.join(", ")}</p>
          <p className="soft">Tests that need them cannot run until you fetch the dependencies.</p>
        </Fact>
      )}
      {found.notes.length > 0 && (
        <Fact name="Notes">
          {found.notes.map((note) => (
            <p key={note}>
              <Prose>{note}</Prose>
            </p>
          ))}
        </Fact>
      )}
    </Facts>
  );
}
