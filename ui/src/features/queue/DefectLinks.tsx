import type { DefectSummary } from "../../api/generated";
import { Section } from "../../components/Section";
import { Status } from "../../components/Status";
import { goTo } from "../../shell/route";
import { splitTestName } from "../../text/format";
import { STATUSES } from "../../text/words";

interface Props {
  defects: DefectSummary[];
  onFollow?: () => void;
}

/** Defects as other pages list them, each leading to its review. */
export function DefectLinks({ defects, onFollow }: Props) {
  if (defects.length === 0) return null;
  return (
    <Section title="Defects">
      <ul className="card links">
        {defects.map(({ id, title, headline, status }) => (
          <li key={id}>
            <button
              type="button"
              onClick={() => {
                goTo("queue", id);
                onFollow?.();
              }}
            >
              <span className="row-title truncate">{splitTestName(title).name}</span>
              <span className="row-note truncate">{headline}</span>
              <Status state={STATUSES[status]} />
            </button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
