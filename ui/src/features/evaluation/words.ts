import type {
  CandidateSource,
  EvalState,
  ExportFormat,
  Label,
  Labeller,
  LeakKind,
  Pipeline,
  Split,
  Standing,
  Traits,
  Trend,
} from "../../api/generated";
import { DECISIONS, type State } from "../../text/words";

export const LABELS: Record<Label, State> = {
  ...DECISIONS,
  edited: { word: "Edited", tone: "attention" },
};

export const SPLITS: Record<Split, string> = {
  dev: "Dev",
  test: "Test",
  gap: "Gap",
  blind: "Blind",
};

export const SPLIT_USES: Record<Split, string> = {
  dev: "Working on a prompt",
  test: "Checking it: later, and from other repositories",
  gap: "Not used: these cases are too close to both Dev and Test",
  blind: "The newest, for totals only",
};

export const LEAKS: Record<LeakKind, string> = {
  repository: "Across a repository",
  time: "Across time",
  duplicate: "Through a duplicate",
  seen: "A blind case was seen",
};

export const FORMATS: Record<ExportFormat, string> = {
  jsonl: "JSON Lines, which imports again",
  swe_bench: "SWE-bench instances",
  pairs: "Chosen and rejected pairs",
  csv: "CSV",
};

export const PIPELINES: Record<Pipeline, string> = {
  model_free: "Templates only",
  sampling: "One request to the model",
  agent: "Agent",
  full: "Templates, the model, then an agent",
  review: "Review",
  model_free_review: "Review without a model",
};

export const isReview = (pipeline: Pipeline | null | undefined) =>
  pipeline === "review" || pipeline === "model_free_review";

export const REVIEW_PROMPTS = ["detect", "grade", "check"];

export const REVIEW_METRICS = { precision: "Precision", recall: "Recall", f1: "F1" };

export const labelledBy = (source: string) =>
  source === "person" ? "Labelled by people" : "Model-labelled";

export const EVAL_STATES: Record<EvalState, State> = {
  running: { word: "Running", tone: "busy" },
  unfinished: { word: "Unfinished", tone: "warning" },
  finished: { word: "Finished", tone: "good" },
};

export const TRAITS: Record<keyof Traits, string> = {
  category: "Category",
  difficulty: "Difficulty",
  language: "Language",
  test_strength: "Test strength",
};

export const METRICS = {
  failure_only: "Failing test passes",
  paired: "No other test breaks",
  verified: "Verified",
  agreement: "Same as the human fix",
};

export type Metric = keyof typeof METRICS;

export const STANDINGS: Record<Standing, State> = {
  strictly_better: { word: "Strictly better", tone: "good" },
  better: { word: "Better", tone: "good" },
  alike: { word: "Alike", tone: "quiet" },
  too_few: { word: "Too few cases", tone: "warning" },
  mixed: { word: "Mixed", tone: "warning" },
  worse: { word: "Worse", tone: "bad" },
};

export const TRENDS: Record<Trend, State> = {
  better: { word: "Better", tone: "good" },
  worse: { word: "Worse", tone: "bad" },
  same: { word: "Same", tone: "quiet" },
};

export const LABELLERS: Record<Labeller, string> = {
  rule: "by its syntax tree",
  person: "by a person's label",
  model: "in a model's opinion, which the rate leaves out",
};

export const day = (at: number) => new Date(at).toLocaleDateString([], { dateStyle: "medium" });

export const SOURCES: Record<CandidateSource, string> = {
  template: "Template",
  tool: "Tool",
  model: "Model",
  agent: "Agent",
  external: "External",
};
