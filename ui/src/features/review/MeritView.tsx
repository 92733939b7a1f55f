import type { Merit } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Section } from "../../components/Section";
import { count } from "../../text/format";
import { CRITERIA } from "../../text/words";

/** Why a patch stands where it does among those that pass. */
export function MeritView({ merit: { score, factors, copies, notes } }: { merit: Merit }) {
  const remarks =
    copies > 0 ? [`Darner also found ${count(copies, "equivalent candidate")}.`, ...notes] : notes;
  const counted = factors.filter(({ value }) => Boolean(value));
  if (counted.length + remarks.length === 0) return null;
  return (
    <Section
      title="Its rank among the patches"
      aside={score !== null && <span className="mono">{score.toFixed(2)}</span>}
    >
      {counted.length > 0 && (
        <ul className="suspects factors">
          {counted.map(({ name, detail }) => (
            <li key={name}>
              <span>{CRITERIA[name]}</span>
              <span className="row-note">{detail}</span>
            </li>
          ))}
        </ul>
      )}
      <Bullets>{remarks}</Bullets>
    </Section>
  );
}
