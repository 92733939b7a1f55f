import type { EvalReport, KeptPrompt } from "../../../api/generated";
import { Button } from "../../../components/Button";
import { Loaded } from "../../../components/Loaded";
import { Notice } from "../../../components/Notice";
import { Section } from "../../../components/Section";
import { Status } from "../../../components/Status";
import { ComparisonView } from "../runs/ComparisonView";
import { Gist } from "../runs/Gist";
import { GridView } from "../runs/GridView";
import { useEvals } from "../runs/launches";
import { show } from "../view";
import { EVAL_STATES, isReview } from "../words";
import type { PromptProps } from "./PromptView";

export function PromptResults(props: PromptProps) {
  return (
    <Loaded query={useEvals()} loading="Reading the results">
      {(reports) => {
        const own = reports.filter(({ run }) => props.prompt.runs.includes(run.id));
        const latest = own.find(({ run }) => !run.plan.is_blind);
        return (
          <>
            {latest && <Versions {...props} latest={latest} reports={reports} />}
            <Runs reports={own} />
          </>
        );
      }}
    </Loaded>
  );
}

/** The version's latest run, beside the latest of each other version with that model and pipeline. */
function Versions({
  prompt,
  versions,
  onRun,
  latest,
  reports,
}: PromptProps & { latest: EvalReport; reports: EvalReport[] }) {
  const { model, pipeline } = latest.run.plan;
  const runOf = ({ runs }: KeptPrompt) =>
    reports.find(
      ({ run: { id, plan } }) =>
        runs.includes(id) && !plan.is_blind && plan.model === model && plan.pipeline === pipeline,
    );
  const others = versions.filter((it) => it !== prompt).toReversed();
  const rival = others.find((it) => it.is_active || it.version === prompt.replaced);
  const baseline = rival && runOf(rival);
  const columns = [baseline, ...others.filter((it) => it !== rival).map(runOf), latest];
  const ids = columns.flatMap((it) => it?.run.id ?? []);

  return (
    <>
      <GridView
        key={ids.join()}
        ids={ids}
        title={isReview(pipeline) ? "Cases by version" : "Bugs by version"}
        caption={({ plan }) =>
          versions.find((it) => it.version === plan.prompts[prompt.name])?.label
        }
      />
      {rival && (
        <Section
          title={`Against “${rival.label}”, ${rival.is_active ? "which is in use" : "which it replaced"}`}
        >
          {baseline ? (
            <ComparisonView baseline={baseline} candidate={latest} />
          ) : (
            <Notice
              tone="quiet"
              title="That version has no run with this model and pipeline"
              action={
                <Button name="runRival" onClick={() => onRun(rival)}>
                  Run it too…
                </Button>
              }
            />
          )}
        </Section>
      )}
    </>
  );
}

function Runs({ reports }: { reports: EvalReport[] }) {
  return (
    <Section title="Runs of this version">
      {reports.length === 0 ? (
        <p className="soft">None yet. Run it to see how it does on your cases.</p>
      ) : (
        <ul className="card links">
          {reports.map(({ run, state, scores, reviews, done, planned }) => (
            <li key={run.id}>
              <button type="button" onClick={() => show("runs", run.id)}>
                <span className="row-title truncate">{run.name}</span>
                <span className="row-note truncate">
                  {done} of {planned} trials
                </span>
                <span>
                  <Gist report={{ run, scores, reviews }} />
                </span>
                <Status state={EVAL_STATES[state]} />
              </button>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
