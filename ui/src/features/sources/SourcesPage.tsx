import { useQuery } from "@tanstack/react-query";
import { RadioTower } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import type { Source } from "../../api/generated";
import { queries } from "../../api/queries";
import { Empty } from "../../components/Empty";
import { Listing, Row, RowGroup } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { ToneIcon } from "../../components/Status";
import { Age } from "../../components/Time";
import { select, useSelection } from "../../shell/route";
import { HealthStatus } from "./HealthStatus";
import { SourceView } from "./SourceView";

export function SourcesPage() {
  return (
    <Loaded query={useQuery(queries.sources)} loading="Reading the sources">
      {(sources) => <Sources sources={sources} />}
    </Loaded>
  );
}

const choose = (id: string) => select("sources", id);

function Sources({ sources }: { sources: Source[] }) {
  const names = new Map(sources.map(({ repository }) => [repository.path, repository.name]));
  const groups = [...names].map(([path, name]) => ({
    path,
    name,
    sources: sources.filter(({ repository }) => repository.path === path),
  }));
  const ids = groups.flatMap((group) => group.sources.map(({ id }) => id));
  const selected = useSelection("sources", ids);
  const source = sources.find(({ id }) => id === selected);

  if (!source) {
    return (
      <Empty
        icon={<RadioTower />}
        title="Nothing is connected"
        action={<ActionButton action="connectSource" variant="primary" />}
      >
        Connect new commits, a folder of logs, GitHub, GitLab or Sentry. What fails there joins the
        queue and is repaired while Darner runs.
      </Empty>
    );
  }
  return (
    <Listing
      label="Sources"
      ids={ids}
      selected={selected}
      onSelect={choose}
      rows={groups.map((group) => (
        <RowGroup key={group.path} title={group.name}>
          {group.sources.map(({ id, name, health }) => (
            <Row key={id} selected={id === selected} onSelect={() => choose(id)}>
              <span className="row-title truncate" title={name}>
                {name}
              </span>
              <span className="row-note truncate">
                {health.failures_in_a_row > 0 ? health.last_error?.message : health.latest}
              </span>
              <span className="row-line row-note">
                <HealthStatus health={health} />
                {health.checked_at !== null && <Age of={health.checked_at} />}
              </span>
            </Row>
          ))}
        </RowGroup>
      ))}
      footer={<ActionButton action="connectSource" />}
    >
      <SourceView key={source.id} source={source} />
    </Listing>
  );
}

export function FailingCount() {
  const sources = useQuery(queries.sources).data;
  const failing = sources?.filter(({ health }) => health.failures_in_a_row > 0).length;
  if (!failing) return null;
  return (
    <span className="tab-count">
      <ToneIcon tone="bad" /> <span className="tone-bad">{failing}</span>
    </span>
  );
}
