import { GitCommitHorizontal } from "lucide-react";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Defect, Failure, Suspect } from "../../api/generated";
import { Notice } from "../../components/Notice";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { count, place } from "../../text/format";
import { FAILURE_KINDS, REPRODUCTIONS } from "../../text/words";
import { ContextDialog } from "./ContextDialog";
import { TestSourceView } from "./TestSourceView";

export function FailureView({ defect }: { defect: Defect }) {
  if (defect.failure) return <FailureCard defect={defect} failure={defect.failure} />;
  if (defect.reproduction === "not_run") {
    return (
      <Notice tone="quiet" title="This code looks like code that was fixed">
        No failure points here. A proof shows whether the same edit fixes a test or breaks one.
      </Notice>
    );
  }
  return (
    <Notice tone="quiet" title="Nothing failed before this patch">
      The proof can show that it breaks nothing, but not that it fixes anything.
    </Notice>
  );
}

function FailureCard({ defect, failure }: { defect: Defect; failure: Failure }) {
  // With no patch to read, the details are all there is to go on.
  const [detailed, setDetailed] = useState(
    defect.status === "no_fix" && defect.candidates.length === 0,
  );
  useAction("toggleFailure", () => setDetailed(!detailed));
  const [showsContext, setShowsContext] = useState(false);
  useAction("showContext", () => setShowsContext(true));
  const { error_type, message, file, line } = failure;
  const isDoubtful = defect.reproduction !== "real" && defect.reproduction !== "not_run";

  return (
    <Section
      title={failure.kind === "test_failure" ? "The failing test" : FAILURE_KINDS[failure.kind]}
      aside={
        <ActionButton action="toggleFailure" variant="ghost" aria-expanded={detailed}>
          {detailed ? "Hide details" : "Details"}
        </ActionButton>
      }
    >
      <div className="card failure">
        <TestSourceView defect={defect} />
        <div>
          <p className={`failure-message mono ${detailed ? "" : "clamped"}`}>
            {error_type && !message.startsWith(error_type) && <strong>{error_type} </strong>}
            {detailed ? message : message.replaceAll(/\n\s*\n/g, "\n")}
          </p>
          <p className="details">
            {file && <span className="truncate">{place(file, line)}</span>}
            <span className={isDoubtful ? "tone-warning" : undefined}>
              {REPRODUCTIONS[defect.reproduction]}
            </span>
            {defect.tests.length > 1 && <span>fails {count(defect.tests.length, "test")}</span>}
            {failure.tool && <span>{failure.tool}</span>}
          </p>
        </div>
        {defect.breakage && (
          <div className="breakage">
            <GitCommitHorizontal aria-hidden />
            <span>
              <Prose>{defect.breakage.detail}</Prose>
            </span>
          </div>
        )}
        {detailed && <FailureDetails defect={defect} failure={failure} />}
      </div>
      {showsContext && <ContextDialog defect={defect} onClose={() => setShowsContext(false)} />}
    </Section>
  );
}

function FailureDetails({ defect, failure }: { defect: Defect; failure: Failure }) {
  return (
    <>
      {failure.frames.length > 0 && (
        <div>
          <h3>Stack trace, innermost first</h3>
          <ol>
            {failure.frames.map((frame, index) => (
              <li key={index} className="mono">
                {frame.function} <span className="soft">{place(frame.file, frame.line)}</span>
              </li>
            ))}
          </ol>
        </div>
      )}
      {defect.suspects.length > 0 && (
        <div>
          <header>
            <h3>Likely causes</h3>
            <ActionButton action="showContext" variant="ghost">
              What a model would see
            </ActionButton>
          </header>
          <ol className="suspects">
            {defect.suspects.map((suspect, index) => (
              <li key={index}>
                <span className="mono">
                  {suspect.function}{" "}
                  <span className="soft">{place(suspect.file, bestLine(suspect))}</span>
                </span>
                <span className="mono" title="How likely, from 0 to 1">
                  {suspect.score.toFixed(2)}
                </span>
                <span className="row-note">
                  <Prose>{suspect.reasons.join(" ")}</Prose>
                </span>
              </li>
            ))}
          </ol>
        </div>
      )}
      {defect.tests.length > 1 && (
        <div>
          <h3>Failing tests</h3>
          <ul className="mono">
            {defect.tests.map((test) => (
              <li key={test}>{test}</li>
            ))}
          </ul>
        </div>
      )}
      {failure.output && (
        <pre className="output" aria-label="Tool output" tabIndex={0}>
          {failure.output}
        </pre>
      )}
    </>
  );
}

const bestLine = (suspect: Suspect) => suspect.lines[0]?.line ?? suspect.start_line;
