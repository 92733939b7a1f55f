import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { evaluationQueries } from "../../../api/evaluation";
import {
  engine,
  type EvalRun,
  type Exchange,
  type GridRow,
  type Trial,
  type TrialDetail,
} from "../../../api/generated";
import { Bullets } from "../../../components/Bullets";
import { Button } from "../../../components/Button";
import { Dialog } from "../../../components/Dialog";
import { SelectField } from "../../../components/FormDialog";
import { Loaded } from "../../../components/Loaded";
import { ErrorNotice, Notice } from "../../../components/Notice";
import { Prose } from "../../../components/Prose";
import { Disclosure, Section } from "../../../components/Section";
import { Status } from "../../../components/Status";
import { count, duration, spent } from "../../../text/format";
import { VERDICTS } from "../../../text/words";
import { PlainDiff } from "../../diff/PlainDiff";
import { useChange } from "../useChange";
import { LABELLERS } from "../words";
import { ReviewTrialView } from "./ReviewTrialView";

interface Props {
  runs: EvalRun[];
  row: GridRow;
  /** The cell to start on. */
  column: number;
  onClose: () => void;
}

/** Any trial of one bug. */
export function TrialDialog({ runs, row: { subject, cells }, column, onClose }: Props) {
  const [id, setId] = useState(cells[column]?.trials[0] ?? "");
  return (
    <Dialog title={subject.title} kind="wide" onClose={onClose}>
      <div className="trial" tabIndex={0}>
        <SelectField
          name="trial"
          label=""
          aria-label="Trial"
          value={id}
          onChange={({ target }) => setId(target.value)}
        >
          {cells.flatMap(({ trials }, run) =>
            trials.map((trial, index) => (
              <option key={trial} value={trial}>
                {runs[run]?.name}
                {trials.length > 1 && `: trial ${index + 1} of ${trials.length}`}
              </option>
            )),
          )}
        </SelectField>
        <Loaded query={useQuery(evaluationQueries.trial(id))} loading="Reading the trial">
          {(detail) => <Detail key={id} of={detail} />}
        </Loaded>
      </div>
    </Dialog>
  );
}

function Detail({ of: { trial, subject, human_fix, transcript } }: { of: TrialDetail }) {
  if (trial.skipped !== null)
    return (
      <Notice tone="warning" title="It could not be run">
        {trial.skipped}
      </Notice>
    );
  if (trial.review)
    return (
      <>
        <ReviewTrialView trial={trial} review={trial.review} subject={subject} />
        <Transcript of={transcript} />
      </>
    );
  return (
    <>
      <div>
        <p className="details">
          <Status
            state={trial.verdict ? VERDICTS[trial.verdict] : { word: "No patch", tone: "warning" }}
          />
          <span>{count(trial.tried, "candidate")} tried</span>
          <span>{duration(trial.seconds)}</span>
          {trial.spend.calls > 0 && <span>{spent(trial.spend)}</span>}
        </p>
        <p className="written">
          <Prose>{trial.detail}</Prose>
        </p>
        <Bullets>{trial.notes}</Bullets>
      </div>
      <div className="evaluation-columns">
        <Section title="Its patch">
          <PlainDiff diff={trial.diff} absent="There is none to show." />
        </Section>
        <Section title="The human fix">
          <PlainDiff diff={human_fix} absent="None is known here." />
        </Section>
      </div>
      {trial.shape !== null && subject.has_human_fix && <Agreement trial={trial} />}
      <Transcript of={transcript} />
    </>
  );
}

function Transcript({ of: transcript }: { of: Exchange[] }) {
  return (
    <Section title="Transcript">
      {transcript.length === 0 && <p className="soft">No model was asked.</p>}
      {transcript.map(({ purpose, model, prompt_version, text }, index) => (
        <Disclosure
          key={index}
          title={`${purpose}: ${model} with ${prompt_version}`}
          open={index === 0}
        >
          <pre className="card output written">{text}</pre>
        </Disclosure>
      ))}
    </Section>
  );
}

function Agreement({ trial: { id, agreement } }: { trial: Trial }) {
  const label = useChange((agrees: boolean) => engine.labelTrial(id, agrees));
  const button = (agrees: boolean, text: string) => (
    <Button
      name={text.toLowerCase()}
      aria-pressed={agreement?.by === "person" && agreement.agrees === agrees}
      onClick={() => label.mutate(agrees)}
    >
      {text}
    </Button>
  );
  return (
    <>
      <Notice
        tone={agreement?.agrees && agreement.by !== "model" ? "good" : "quiet"}
        title={
          agreement
            ? `${agreement.agrees ? "The same as" : "Different from"} the human fix, ${LABELLERS[agreement.by]}`
            : "Does it do what the human fix does?"
        }
        action={
          <div className="objections">
            {button(true, "Same")}
            {button(false, "Different")}
          </div>
        }
      >
        {agreement?.reason ?? "Your label holds for this patch in every run."}
      </Notice>
      {label.isError && <ErrorNotice error={label.error} />}
    </>
  );
}
