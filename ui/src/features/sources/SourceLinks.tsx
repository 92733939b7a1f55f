import { useQuery } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import type { Repository } from "../../api/generated";
import { queries } from "../../api/queries";
import { Section } from "../../components/Section";
import { goTo } from "../../shell/route";
import { HealthStatus } from "./HealthStatus";

/** A repository's sources, each leading to its page. */
export function SourceLinks({ repository }: { repository: Repository }) {
  const sources = useQuery(queries.sources).data?.filter(
    (source) => source.repository.path === repository.path,
  );
  return (
    <Section title="Sources" aside={<ActionButton action="connectSource" variant="ghost" />}>
      {sources?.length === 0 && (
        <p className="soft">None. Connect one, and failures arrive in the queue by themselves.</p>
      )}
      {sources && sources.length > 0 && (
        <ul className="card links">
          {sources.map(({ id, name, health }) => (
            <li key={id}>
              <button type="button" onClick={() => goTo("sources", id)}>
                <span className="row-title truncate">{name}</span>
                <span className="row-note truncate">{health.latest}</span>
                <HealthStatus health={health} />
              </button>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
