import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { evaluationQueries } from "../../../api/evaluation";
import { engine, type EvalRequest, type KeptPrompt, type Pipeline } from "../../../api/generated";
import { queries } from "../../../api/queries";
import {
  CheckField,
  FormDialog,
  NumberField,
  numberOf,
  SelectField,
  TextField,
  type Entered,
} from "../../../components/FormDialog";
import { Notice } from "../../../components/Notice";
import { Disclosure } from "../../../components/Section";
import { createStore } from "../../../store";
import { FilterFields } from "../cases/FilterFields";
import { Options } from "../Options";
import { useChange } from "../useChange";
import { caseFilter, choose, isFiltered, place, reviewCaseFilter, show, typedOut } from "../view";
import { isReview, PIPELINES, REVIEW_PROMPTS } from "../words";
import { launch } from "./launches";

/** Runs are compared when they differ in one thing, so the form starts from the last one. */
const lastRequest = createStore<EvalRequest | null>(null);

/** Only a first choice: the engine refuses a pipeline that does not use the prompt. */
const USUAL_PIPELINES: Partial<Record<string, Pipeline>> = {
  repair: "sampling",
  retry: "sampling",
  agent: "agent",
  task: "agent",
  ...Object.fromEntries(REVIEW_PROMPTS.map((name) => [name, "review"] as const)),
};

/** The form as it opens: of the kind of case that is in view, or else of the last run's. */
function opening(prompt: KeptPrompt | undefined) {
  const { view } = place.get();
  const ofReview = prompt
    ? REVIEW_PROMPTS.includes(prompt.name)
    : view === "reviewCases" || (view === "runs" && isReview(lastRequest.get()?.pipeline));
  const last = isReview(lastRequest.get()?.pipeline) === ofReview ? lastRequest.get() : null;
  const filters = { repair: caseFilter.get(), review: reviewCaseFilter.get() };
  const kind = ofReview ? "review" : "repair";
  if (last && !isFiltered(filters[kind])) filters[kind] = last.cases;
  const pipeline: Pipeline | null = prompt
    ? (USUAL_PIPELINES[prompt.name] ?? "full")
    : (last?.pipeline ?? (ofReview ? "review" : null));
  return { last, filters, pipeline };
}

interface Props {
  /** The version to try. The view that shows it then stays. */
  prompt?: KeptPrompt;
  onClose: () => void;
}

export function StartDialog({ prompt, onClose }: Props) {
  const [{ last, ...first }] = useState(() => opening(prompt));
  const [filters, setFilters] = useState(first.filters);
  const [pipeline, setPipeline] = useState(first.pipeline);
  const ofReview = isReview(pipeline);
  const kind = ofReview ? "review" : "repair";
  const cases = filters[kind];
  const isOffered = (name: string) => REVIEW_PROMPTS.includes(name) === ofReview;
  const [model, setModel] = useState(last?.model ?? "");
  const [judge, setJudge] = useState(last?.judge ?? "");
  const [versions, setVersions] = useState(prompt ? { [prompt.name]: prompt.version } : {});
  const profiles = useQuery(queries.models).data?.profiles ?? [];
  const profileOptions = (
    <Options of={Object.fromEntries(profiles.map(({ name }) => [name, name]))} />
  );
  const isModelFree = pipeline === "model_free" || pipeline === "model_free_review";

  const [repeats, setRepeats] = useState(String(last?.repeats ?? ""));
  const plan = {
    cases,
    pipeline,
    model: (!isModelFree && model) || null,
    prompts: isModelFree
      ? []
      : Object.entries(versions).flatMap(([name, version]) =>
          version && isOffered(name) ? [version] : [],
        ),
    repeats: numberOf(repeats || null),
  };
  const estimate = useQuery(
    evaluationQueries.estimate({
      ...plan,
      cases: typedOut(cases),
      budget: null,
      judge: null,
      trust_imported: false,
      name: null,
    }),
  );

  const start = useChange(
    async (entered: Entered) => {
      const request = {
        ...plan,
        budget: numberOf(entered("budget")),
        judge: entered("judge"),
        trust_imported: entered("trust") !== null,
        name: entered("name"),
      };
      const run = await engine.beginEval(request, entered("shard"));
      lastRequest.set(request);
      void launch(run, entered("shard"), false);
      return run;
    },
    ({ id }) => {
      (prompt ? choose : show)("runs", id);
      onClose();
    },
  );

  return (
    <FormDialog
      title={prompt ? `Run “${prompt.label}”` : "Start a run"}
      submit="Start"
      busy={start.isPending}
      error={start.error}
      onSubmit={start.mutate}
      onClose={onClose}
    >
      <Disclosure
        title={
          isFiltered(cases)
            ? "Cases: those that match"
            : ofReview
              ? "Cases: all those of review"
              : "Cases: all but the blind ones"
        }
        open={ofReview || isFiltered(first.filters.repair)}
      >
        <FilterFields
          filter={cases}
          onChange={(filter) => setFilters({ ...filters, [kind]: filter })}
          ofReview={ofReview}
          anySplit="All splits but the blind one"
        />
      </Disclosure>
      {cases.split === "blind" && (
        <Notice
          tone="warning"
          title="This counts as a use of the blind set, and gives totals only"
        />
      )}
      <div className="field-pair">
        <SelectField
          name="pipeline"
          label="Pipeline"
          autoFocus
          value={pipeline ?? ""}
          onChange={({ target }) => setPipeline((target.value || null) as Pipeline | null)}
        >
          <option value="">As a repair does</option>
          <Options of={PIPELINES} />
        </SelectField>
        <SelectField
          name="model"
          label="Model"
          disabled={isModelFree}
          value={isModelFree ? "" : model}
          onChange={({ target }) => setModel(target.value)}
        >
          <option value="">{isModelFree ? "None" : "As the roles are set"}</option>
          {profileOptions}
        </SelectField>
        {!isModelFree && (
          <VersionFields isOffered={isOffered} versions={versions} onChange={setVersions} />
        )}
        <NumberField
          name="repeats"
          label={`Repeats of each ${ofReview ? "case" : "bug"}`}
          placeholder="1"
          value={repeats}
          onChange={({ target }) => setRepeats(target.value)}
        />
        <TextField name="name" label="Name" example="After its settings" />
      </div>
      <Disclosure
        title={ofReview ? "Shard" : "Budget, judge and shard"}
        open={Boolean(last?.budget ?? last?.judge)}
      >
        <div className="field-pair">
          {!ofReview && (
            <>
              <NumberField
                name="budget"
                label="Seconds for each search"
                placeholder="As usual"
                defaultValue={last?.budget ?? ""}
              />
              <SelectField
                name="judge"
                label="Opinions on agreement from"
                value={judge}
                onChange={({ target }) => setJudge(target.value)}
              >
                <option value="">No model</option>
                {profileOptions}
              </SelectField>
            </>
          )}
          <TextField name="shard" label="Only this shard" example="As in 2/4" />
        </div>
      </Disclosure>
      <CheckField name="trust" label="Run imported cases even where I have loosened the sandbox" />
      {/* It keeps its place while it loads, or the buttons would move under the pointer. */}
      {!estimate.isError && (
        <Notice tone="attention" title={estimate.data?.summary ?? "Counting the cases…"} />
      )}
    </FormDialog>
  );
}

interface VersionProps {
  isOffered: (name: string) => boolean;
  /** By the prompt's name. */
  versions: Record<string, string>;
  onChange: (versions: Record<string, string>) => void;
}

/** A field for each prompt that has more than one version. */
function VersionFields({ isOffered, versions, onChange }: VersionProps) {
  const all = useQuery(evaluationQueries.prompts).data ?? [];
  const names = new Set(all.filter((it) => !it.is_active).map(({ name }) => name));
  return [...names].filter(isOffered).map((name) => (
    <SelectField
      key={name}
      name={`prompt-${name}`}
      label={`Prompt: ${name}`}
      value={versions[name] ?? ""}
      onChange={({ target }) => onChange({ ...versions, [name]: target.value })}
    >
      <option value="">The version in use</option>
      {all
        .filter((it) => it.name === name)
        .map((it) => (
          <option key={it.version} value={it.version}>
            {it.label}
          </option>
        ))}
    </SelectField>
  ));
}
