import type { Run } from "../../api/generated";
import { Guidance } from "../../components/Prose";
import { Section } from "../../components/Section";
import { clock } from "../../text/format";
import { STAGES } from "../../text/words";

export function EventLog({ run }: { run: Run }) {
  if (run.events.length === 0) return null;
  return (
    <Section title="Steps">
      <div className="card events" role="log" tabIndex={0}>
        <ol>
          {run.events.map(({ at, stage, message }, index) => (
            <li key={index}>
              <time>{clock(at - run.started_at)}</time>
              <span className="soft">{STAGES[stage]}</span>
              <span>
                <Guidance>{message}</Guidance>
              </span>
            </li>
          ))}
        </ol>
      </div>
    </Section>
  );
}
