import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../../actions/ActionButton";
import { useAction } from "../../../actions/registry";
import { engine, type EvalReport } from "../../../api/generated";
import { Button } from "../../../components/Button";
import { SelectField } from "../../../components/FormDialog";
import { ItemHeader } from "../../../components/Listing";
import { ErrorNotice, Notice } from "../../../components/Notice";
import { Section } from "../../../components/Section";
import { Status } from "../../../components/Status";
import { showError } from "../../../components/toasts";
import { createStore } from "../../../store";
import { count, dateAndTime, shortId } from "../../../text/format";
import { EVAL_STATES, isReview, PIPELINES } from "../words";
import { ComparisonView } from "./ComparisonView";
import { GridView } from "./GridView";
import { launch, launches } from "./launches";
import { Configuration, Groups, Headline, Repeats } from "./Report";
import { WriteDialog } from "./ResultFiles";
import { ReviewDetails, ReviewHeadline } from "./ReviewReport";

/** It stays while one goes through the other runs. */
const baselineId = createStore("");

export function RunView({ report, others }: { report: EvalReport; others: EvalReport[] }) {
  const { run, state, done, planned, skipped } = report;
  const ofReview = isReview(run.plan.pipeline);
  const chosen = baselineId.useValue();
  const baseline = others.find((it) => it.run.id === chosen);
  const error = launches.useValue()[run.id]?.error;
  const [isWriting, setWriting] = useState(false);
  useAction("writeEval", () => setWriting(true));
  useAction("resumeEval", () => void launch(run, null, false), state === "unfinished");

  return (
    <>
      <ItemHeader
        title={run.name}
        details={
          <>
            <Status state={EVAL_STATES[state]} />
            <span>{PIPELINES[run.plan.pipeline]}</span>
            {run.plan.model && <span className="truncate">{run.plan.model}</span>}
            <span>{dateAndTime(run.started_at)}</span>
            <code>{shortId(run.id)}</code>
          </>
        }
      >
        <ActionButton action="writeEval">Write to a file…</ActionButton>
        {state === "running" && <StopButton id={run.id} />}
        {state === "unfinished" && (
          <ActionButton action="resumeEval" variant="primary">
            Resume
          </ActionButton>
        )}
      </ItemHeader>
      <div className="item-body" tabIndex={0}>
        {error !== undefined && <ErrorNotice error={error} />}
        {state !== "finished" && (
          <label className="eval-progress">
            <progress value={done} max={planned} />
            {done} of {count(planned, "trial")} done
          </label>
        )}
        {ofReview ? <ReviewHeadline report={report} /> : <Headline scores={report.scores} />}
        {skipped.map(({ reason, trials }) => (
          <Notice
            key={reason}
            tone="warning"
            title={`${count(trials, "trial")} could not be run, and no rate counts ${trials === 1 ? "it" : "them"}`}
            action={
              state !== "running" && (
                <Button name="withSkipped" onClick={() => void launch(run, null, true)}>
                  Try again
                </Button>
              )
            }
          >
            {reason}
          </Notice>
        ))}
        {run.plan.is_blind ? (
          <Notice tone="quiet" title="A blind run gives totals only">
            Look at single bugs in a run on the other splits.
          </Notice>
        ) : (
          <GridView
            key={baseline?.run.id}
            ids={baseline && !baseline.run.plan.is_blind ? [baseline.run.id, run.id] : [run.id]}
          />
        )}
        {others.length > 0 && (
          <Section
            title="Comparison"
            aside={
              <SelectField
                name="baseline"
                label=""
                aria-label="Baseline"
                value={baseline?.run.id ?? ""}
                onChange={({ target }) => baselineId.set(target.value)}
              >
                <option value="">Choose a baseline…</option>
                {others.map(({ run }) => (
                  <option key={run.id} value={run.id}>
                    {run.name} ({shortId(run.id)})
                  </option>
                ))}
              </SelectField>
            }
          >
            {baseline ? (
              <ComparisonView baseline={baseline} candidate={report} />
            ) : (
              <p className="soft">
                Choose another run, to see whether this one is better on the{" "}
                {ofReview ? "cases" : "bugs"} that both ran.
              </p>
            )}
          </Section>
        )}
        {report.reviews.map((scores) => (
          <ReviewDetails key={scores.label_source} scores={scores} />
        ))}
        {!ofReview && <Repeats report={report} />}
        <Groups groups={report.groups} />
        <Configuration plan={run.plan} />
      </div>
      {isWriting && <WriteDialog run={run} onClose={() => setWriting(false)} />}
    </>
  );
}

function StopButton({ id }: { id: string }) {
  const stop = useMutation({ mutationFn: () => engine.stopEval(id), onError: showError });
  const stopping = stop.isPending || stop.isSuccess;
  useAction("cancelRun", () => stop.mutate());
  return (
    <ActionButton action="cancelRun" busy={stopping} showKeys={!stopping}>
      {stopping ? "Stopping" : "Stop"}
    </ActionButton>
  );
}
