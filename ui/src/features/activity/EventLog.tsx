import type { Run } from "../../api/generated";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { clock } from "../../text/format";
import { STAGES } from "../../text/words";

export function EventLog({ run }: { run: Run }) {
  if (run.events.length === 0) return null;
  return (
    <Section title="Events">
      <div className="card events" role="log" tabIndex={0}>
        <ol>
          {run.events.map(({ at, stage, message }, index) => (
            <li key={index}>
              <time>{clock(at - run.started_at)}</time>
              <span className="soft">{STAGES[stage]}</span>
              <span>
                <Prose>{message}</Prose>
              </span>
            </li>
          ))}
        </ol>
      </div>
    </Section>
  );
}
