import "./proof.css";

import { useState } from "react";

import type { Candidate, Check, Proof } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Fact, Facts } from "../../components/Facts";
import { Disclosure, Section } from "../../components/Section";
import { Status } from "../../components/Status";
import { Age } from "../../components/Time";
import { count, shortId } from "../../text/format";
import { ISOLATIONS } from "../../text/words";
import { GateResult } from "./GateResult";
import { LogDialog, type LogLink } from "./LogDialog";
import { MeritView } from "./MeritView";
import { claimantOf, verdictOf } from "./standing";

interface Props {
  candidate: Candidate;
  onChoose: (id: string) => void;
}

const isFine = ({ outcome }: Check) => outcome === "passed" || outcome === "skipped";

/** The checks that passed are one line. Any other is shown in full. */
export function ProofView({ candidate, onChoose }: Props) {
  const { proof, checks } = candidate;
  const [log, setLog] = useState<LogLink | null>(null);
  const claimant = claimantOf(candidate);
  const stale = claimant === null && candidate.stale !== null && candidate.decision === null;
  const { summary = [], smaller = null } = proof?.strength ?? {};
  const { word, tone } = verdictOf(candidate);
  const [passed, skipped] = ["passed", "skipped"].map(
    (it) => checks.filter(({ outcome }) => outcome === it).length,
  );
  const title = (
    <>
      <Status state={stale ? { word: `${word}, but stale`, tone: "warning" } : { word, tone }} />
      {count(passed ?? 0, "check")} passed{skipped ? `, ${skipped} not run` : ""}
    </>
  );
  const gates = (shown: Check[]) => (
    <ol className="gates">
      {shown.map((check) => (
        <GateResult
          key={check.name}
          check={check}
          isClaim={claimant !== null}
          baselineLog={proof?.baseline_log ?? null}
          onOpenLog={setLog}
        />
      ))}
    </ol>
  );

  return (
    <section className="proof summary-line" aria-label="Proof">
      <Disclosure title={title}>
        <div className="stack">
          {gates(checks.filter(isFine))}
          {summary.length > 0 && (
            <Section title="How well the tests cover it">
              <Bullets>{summary}</Bullets>
            </Section>
          )}
          <MeritView merit={candidate.merit} />
          <Facts>
            <Fact name="Made by">{candidate.origin}</Fact>
            <Fact name="Candidate">
              <code>{shortId(candidate.id)}</code>
            </Fact>
            {proof && <Base proof={proof} />}
          </Facts>
          {proof && (
            <Disclosure title="Commands and versions">
              <Facts>
                <Fact name="Commands">
                  {proof.binding.commands.map((command, index) => (
                    <p key={index} className="mono">
                      {command}
                    </p>
                  ))}
                </Fact>
                <Fact name="Trees">
                  <code>{shortId(proof.binding.base_tree)}</code> to{" "}
                  <code>{shortId(proof.patched_tree)}</code>
                </Fact>
                {Object.entries(proof.binding.tools).map(([tool, version]) => (
                  <Fact key={tool} name={tool}>
                    {version}
                  </Fact>
                ))}
              </Facts>
            </Disclosure>
          )}
        </div>
      </Disclosure>
      {gates(checks.filter((check) => !isFine(check)))}
      {/* A caveat may change the decision, so it is never folded. */}
      <Bullets>{[...(proof?.notes ?? []), ...loosenings(proof)]}</Bullets>
      {smaller !== null && (
        <p>
          A smaller patch passes the tests too.{" "}
          <button type="button" className="link" name="smaller" onClick={() => onChoose(smaller)}>
            Show it
          </button>
        </p>
      )}
      {log && <LogDialog log={log} onClose={() => setLog(null)} />}
    </section>
  );
}

function loosenings(proof: Proof | null) {
  const { isolation, loosened = [] } = proof?.binding ?? {};
  if (isolation === "none") return ["The tests ran with no sandbox."];
  return loosened.length > 0 ? [`The sandbox also allowed: ${loosened.join(", ")}.`] : [];
}

function Base({ proof }: { proof: Proof }) {
  return (
    <>
      <Fact name="Proven">
        <Age of={proof.proved_at} />, on <code>{shortId(proof.base_commit)}</code>
        {proof.uncommitted && " with uncommitted work"}
      </Fact>
      <Fact name="Sandbox">{ISOLATIONS[proof.binding.isolation]}</Fact>
    </>
  );
}
