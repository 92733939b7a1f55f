import { useQuery } from "@tanstack/react-query";

import { evaluationQueries } from "../../../api/evaluation";
import type { Case, CaseRow, Traits } from "../../../api/generated";
import { Fact, Facts } from "../../../components/Facts";
import { ItemHeader } from "../../../components/Listing";
import { Loaded } from "../../../components/Loaded";
import { Notice } from "../../../components/Notice";
import { Prose } from "../../../components/Prose";
import { Disclosure, Section } from "../../../components/Section";
import { Status } from "../../../components/Status";
import { count, dateAndTime, shortId } from "../../../text/format";
import { GATES, ISOLATIONS, OBJECTIONS, OUTCOMES, VERDICTS } from "../../../text/words";
import { PlainDiff } from "../../diff/PlainDiff";
import { LABELS, SPLITS, TRAITS, SOURCES } from "../words";

const FAILURES_SHOWN = 5;

export function CaseView({ row }: { row: CaseRow }) {
  return (
    <>
      <ItemHeader
        title={row.subject}
        details={
          <>
            <Status state={LABELS[row.decision]} />
            <span className="truncate">{row.repository}</span>
            <span>Set: {row.set}</span>
            {row.split && <span>Split: {SPLITS[row.split]}</span>}
            <code>{shortId(row.id)}</code>
          </>
        }
      />
      <Loaded query={useQuery(evaluationQueries.case(row.id))} loading="Reading the case">
        {(whole) => (
          <div className="item-body" tabIndex={0}>
            {row.obstacle !== null && (
              <Notice tone="warning" title="This case cannot be run">
                {row.obstacle}
              </Notice>
            )}
            <div className="evaluation-columns">
              <Labelling of={whole} />
              <Bug of={whole} />
            </div>
            <Section title="Diff">
              <PlainDiff diff={whole.diff} absent={whole.withheld ?? "It never became a patch."} />
            </Section>
            <div className="evaluation-columns">
              <Checks of={whole} />
              <Environment of={whole} />
            </div>
            <OtherPatches of={whole} />
          </div>
        )}
      </Loaded>
    </>
  );
}

function Labelling({ of }: { of: Case }) {
  return (
    <Section title="Label">
      <div className="card">
        <Facts>
          <Fact name="Labelled by">A {of.label_source}</Fact>
          <Fact name={of.commit ? "Committed" : "Decided"}>
            {dateAndTime(of.decided_at)}
            <p className="soft">{of.actor}</p>
          </Fact>
          {of.category && <Fact name="Objection">{OBJECTIONS[of.category]}</Fact>}
          {of.reason && (
            <Fact name={of.commit ? "Message" : "Reason"}>
              <p className="written">{of.reason}</p>
            </Fact>
          )}
          {of.overrode && (
            <Fact name="In spite of">
              <Status state={VERDICTS[of.overrode]} />
            </Fact>
          )}
          {of.superseded.map(({ decision, actor, decided_at, reason }, index) => (
            <Fact key={index} name="Superseded">
              {LABELS[decision].word}, {dateAndTime(decided_at)}
              <p className="soft">{reason ? `${actor}: ${reason}` : actor}</p>
            </Fact>
          ))}
          <Fact name="Patch from">
            {SOURCES[of.source]}: {of.origin}
          </Fact>
          {of.model && <Fact name="Model">{of.model}</Fact>}
          {of.prompt_version && (
            <Fact name="Prompt">
              <code>{of.prompt_version}</code>
            </Fact>
          )}
        </Facts>
      </div>
    </Section>
  );
}

function Bug({ of: { failures, repro, traits, base_commit, base_patch } }: { of: Case }) {
  const known = (Object.keys(TRAITS) as (keyof Traits)[]).filter((trait) => traits[trait]);
  return (
    <Section title="Bug">
      <div className="card">
        <Facts>
          {failures.slice(0, FAILURES_SHOWN).map(({ test, file, message }, index) => (
            <Fact key={index} name="Failure">
              <code>{test ?? file}</code>
              <p className="soft truncate" title={message}>
                {message}
              </p>
            </Fact>
          ))}
          {failures.length > FAILURES_SHOWN && (
            <Fact name="And">{count(failures.length - FAILURES_SHOWN, "other failure")}</Fact>
          )}
          {repro && (
            <Fact name="Shown by">
              <code>{repro}</code>
            </Fact>
          )}
          <Fact name="Base">
            {base_commit ? <code>{shortId(base_commit)}</code> : "None"}
            {base_patch && " with uncommitted work"}
          </Fact>
          {known.map((trait) => (
            <Fact key={trait} name={TRAITS[trait]}>
              {traits[trait]}
            </Fact>
          ))}
        </Facts>
      </div>
    </Section>
  );
}

function Checks({ of: { checks } }: { of: Case }) {
  return (
    <Section title="Checks">
      {checks.length === 0 ? (
        <p className="soft">None was run. Mine its repository with proofs to run them.</p>
      ) : (
        <div className="card">
          <Facts>
            {checks.map(({ name, outcome, detail }) => (
              <Fact key={name} name={GATES[name]}>
                <Status state={OUTCOMES[outcome]} />
                <p className="row-note">
                  <Prose>{detail}</Prose>
                </p>
              </Fact>
            ))}
          </Facts>
        </div>
      )}
    </Section>
  );
}

function Environment({ of: { proof } }: { of: Case }) {
  if (!proof) return null;
  const { commands, tools, isolation, loosened } = proof.binding;
  return (
    <Section title="Environment">
      <div className="card">
        <Facts>
          <Fact name="Commands">
            {commands.map((command, index) => (
              <p key={index} className="mono">
                {command}
              </p>
            ))}
          </Fact>
          {Object.entries(tools).map(([tool, version]) => (
            <Fact key={tool} name={tool}>
              {version}
            </Fact>
          ))}
          <Fact name="Sandbox">{ISOLATIONS[isolation]}</Fact>
          {loosened.length > 0 && <Fact name="Also allowed">{loosened.join(", ")}</Fact>}
        </Facts>
      </div>
    </Section>
  );
}

function OtherPatches({ of: { original_diff, candidates } }: { of: Case }) {
  return (
    <>
      {original_diff && (
        <Disclosure title="The patch that it revises">
          <PlainDiff diff={original_diff} absent="" />
        </Disclosure>
      )}
      {candidates.map(({ id, origin, verdict, diff }) => (
        <Disclosure
          key={id}
          title={`Also on offer: ${origin} (${VERDICTS[verdict].word.toLowerCase()})`}
        >
          <PlainDiff diff={diff} absent="Its diff is not kept." />
        </Disclosure>
      ))}
    </>
  );
}
