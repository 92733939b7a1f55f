import type {
  Concern,
  Criterion,
  Decision,
  Dimension,
  AdviceKind,
  RiskLevel,
  Objection,
  ProviderKind,
  Role,
  Conclusion,
  DecisionKind,
  DefectStatus,
  Delivered,
  FailureKind,
  Effort,
  Flaw,
  Gate,
  Isolation,
  JobState,
  Landing,
  Level,
  Outcome,
  Reproduction,
  Route,
  RunState,
  Stage,
  TestOutcome,
  Verdict,
} from "../api/generated";
import { shortId } from "./format";

export type Tone = "good" | "bad" | "warning" | "attention" | "busy" | "waiting" | "quiet";

/** A state is always a word as well as a colour. */
export interface State {
  word: string;
  tone: Tone;
}

export const STATUSES: Record<DefectStatus, State> = {
  needs_review: { word: "Needs you", tone: "attention" },
  running: { word: "Running", tone: "busy" },
  queued: { word: "Queued", tone: "waiting" },
  no_fix: { word: "No fix found", tone: "warning" },
  accepted: { word: "Waiting to be merged", tone: "good" },
  fixed: { word: "Fixed", tone: "good" },
  fixed_elsewhere: { word: "Fixed elsewhere", tone: "quiet" },
  obsolete: { word: "No longer reported", tone: "quiet" },
  dismissed: { word: "Dismissed", tone: "quiet" },
};

/** The queue's groups, by whose turn it is. */
export const TURNS = {
  mine: { word: "Assigned to you", tone: "attention" },
  needs_review: STATUSES.needs_review,
  conflict: { word: "Conflicting decisions", tone: "warning" },
  unpushed: { word: "Accepted, not pushed yet", tone: "warning" },
  running: STATUSES.running,
  queued: STATUSES.queued,
  no_fix: STATUSES.no_fix,
  theirs: { word: "Assigned to others", tone: "waiting" },
  snoozed: { word: "Snoozed", tone: "waiting" },
  accepted: STATUSES.accepted,
  fixed: STATUSES.fixed,
  fixed_elsewhere: STATUSES.fixed_elsewhere,
  obsolete: STATUSES.obsolete,
  dismissed: STATUSES.dismissed,
} satisfies Record<DefectStatus | "mine" | "conflict" | "unpushed" | "theirs" | "snoozed", State>;

export const VERDICTS: Record<Verdict, State> = {
  verified: { word: "Verified", tone: "good" },
  suspect: { word: "Suspect", tone: "warning" },
  unproven: { word: "Unproven", tone: "warning" },
  // "Rejected" is kept for a person's decision.
  rejected: { word: "Failed a check", tone: "bad" },
};

/** Verdicts from another machine. They could be forged, so none is green. */
export const CLAIMS: Record<Verdict, State> = {
  verified: { word: "Verified by a teammate", tone: "waiting" },
  suspect: { word: "Suspect for a teammate", tone: "warning" },
  unproven: { word: "Unproven for a teammate", tone: "warning" },
  rejected: { word: "Failed for a teammate", tone: "bad" },
};

export const DECISIONS: Record<DecisionKind, State> = {
  accepted: { word: "Accepted", tone: "good" },
  rejected: { word: "Rejected", tone: "bad" },
  reverted: { word: "Reverted", tone: "warning" },
};

export const OUTCOMES: Record<Outcome, State> = {
  passed: { word: "Passed", tone: "good" },
  failed: { word: "Failed", tone: "bad" },
  suspect: { word: "Suspect", tone: "warning" },
  inconclusive: { word: "Inconclusive", tone: "warning" },
  skipped: { word: "Skipped", tone: "quiet" },
};

export const TEST_OUTCOMES: Record<TestOutcome | "absent", State> = {
  passed: { word: "passed", tone: "good" },
  failed: { word: "failed", tone: "bad" },
  skipped: { word: "skipped", tone: "warning" },
  absent: { word: "not run", tone: "quiet" },
};

export const RUN_STATES: Record<RunState, State> = {
  running: { word: "Running", tone: "busy" },
  finished: { word: "Finished", tone: "good" },
  stopped: { word: "Stopped", tone: "warning" },
};

/** In the order in which Activity lists them. */
export const JOB_STATES: Record<JobState, State> = {
  held: { word: "Needs consent", tone: "attention" },
  running: { word: "Running", tone: "busy" },
  queued: { word: "Queued", tone: "waiting" },
  failed: { word: "Could not run", tone: "bad" },
  done: { word: "Done", tone: "good" },
  cancelled: { word: "Cancelled", tone: "quiet" },
  superseded: { word: "No longer needed", tone: "quiet" },
};

/** The engine's summary names the conclusion; these say what follows from it. */
export const CONCLUSIONS: Record<Conclusion, { tone: Tone; consequence?: string }> = {
  failed: { tone: "attention" },
  infrastructure: {
    tone: "warning",
    consequence: "A patch cannot fix that, so nothing was queued.",
  },
  not_understood: {
    tone: "warning",
    consequence: "Nothing was queued. Try the whole log, or a JUnit or SARIF report.",
  },
  green: { tone: "good" },
};

export const GATES: Record<Gate, string> = {
  applies: "The patch applies",
  builds: "It builds",
  failure_gone: "The failure is gone",
  no_regression: "No regressions",
  static_recheck: "No new analyser alerts",
  integrity: "It does not hide the failure",
  challenge: "No counterexample",
};

/** The same checks, when they have found something. */
export const FAULTS: Record<Gate, string> = {
  applies: "The patch does not apply",
  builds: "It does not build",
  failure_gone: "The failure is not shown to be gone",
  no_regression: "Other tests are affected",
  static_recheck: "There are new analyser alerts",
  integrity: "It may hide the failure",
  challenge: "There is a counterexample",
};

export const LEVELS: Record<Level, State> = {
  high: { word: "High confidence", tone: "good" },
  medium: { word: "Medium confidence", tone: "quiet" },
  low: { word: "Low confidence", tone: "warning" },
};

export const FLAWS: Record<Flaw, string> = {
  new_crash: "It adds a crash",
  new_hang: "It adds a hang",
  same_failure: "The same failure comes back for a similar input",
  special_case: "It fixes only the exact value that the test uses",
  downstream: "It corrects the result afterwards, and the cause remains",
  failed_example: "It fails a test that a model wrote without seeing the patch",
};

export const STAGES: Record<Stage, string> = {
  snapshot: "Snapshot",
  prepare: "Prepare",
  baseline: "Baseline",
  locate: "Locate",
  search: "Search",
  prove: "Prove",
  land: "Land",
  watch: "Watch",
  evaluate: "Evaluate",
};

export const FAILURE_KINDS: Record<FailureKind, string> = {
  test_failure: "Test failure",
  build_error: "Build error",
  finding: "Finding",
  crash: "Crash",
};

export const REPRODUCTIONS: Record<Reproduction, string> = {
  not_run: "Not run here yet",
  real: "Reproduced",
  flaky: "Flaky",
  environmental: "Caused by the environment",
  already_fixed: "Already fixed",
  not_reproduced: "Not reproduced",
};

export const ROUTES: Record<Route, string> = {
  auto: "May be merged automatically",
  confirm: "Needs a look",
  review: "Needs a full review",
};

export const RISK_LEVELS: Record<RiskLevel, State> = {
  low: { word: "Low risk", tone: "good" },
  medium: { word: "Medium risk", tone: "attention" },
  high: { word: "High risk", tone: "warning" },
};

export const ADVICE: Record<AdviceKind, State> = {
  recommended: { word: "Auto-merge is recommended", tone: "good" },
  too_early: { word: "It is too early for auto-merge", tone: "waiting" },
  not_recommended: { word: "Auto-merge is not recommended", tone: "warning" },
};

export const CONCERNS: Record<Concern, string> = {
  files: "Files changed",
  interface: "Public interface",
  data: "Data layer",
  cover: "Missing test coverage",
  concurrency: "Concurrency",
};

export const OBJECTIONS: Record<Objection, string> = {
  incorrect: "Incorrect",
  wrong_cause: "Wrong cause",
  masks_defect: "Masks the defect",
  too_broad: "Too broad",
  style: "Style",
  not_a_defect: "Not a defect",
  other: "Other",
};

export const DIMENSIONS: Record<Dimension, string> = {
  source: "Who made the patch",
  repository: "Repository",
  week: "Week",
  kind: "Kind of defect",
  model: "Model",
  prompt: "Prompt version",
};

export const ISOLATIONS: Record<Isolation, string> = {
  overlay: "bubblewrap, writes thrown away",
  copy: "bubblewrap, on a private copy",
  sandbox_exec: "sandbox-exec, on a private copy",
  none: "None: only a private copy",
};

export function describeLanding(landing: Landing) {
  switch (landing.kind) {
    case "commit": {
      const made = `Committed as ${shortId(landing.commit)} on ${landing.branch ?? "a detached HEAD"}.`;
      return landing.instead_of
        ? `${made} The defect stays on ${landing.instead_of} until you merge it there.`
        : made;
    }
    case "working_tree":
      return "Written to the working tree, and not committed.";
    case "branch":
      return `Committed as ${shortId(landing.commit)} on the new branch ${landing.branch}.`;
    case "request":
      return `Opened as ${landing.request.url}`;
    case "merged":
      return `Merged into ${landing.request.target} as ${shortId(landing.commit)}.`;
    case "file":
      return `Written to ${landing.path}`;
  }
}

export function describeDelivery({ landing, repository }: Delivered) {
  return landing ? `${describeLanding(landing)} Repository: ${repository.name}.` : undefined;
}

export function describeUndoing({ landing }: Decision) {
  switch (landing?.kind) {
    case "commit":
      return `Commit ${shortId(landing.commit)} is removed.${landing.was_in_files ? " The change stays in your files." : ""}`;
    case "working_tree":
      return landing.was_in_files
        ? "The change stays in your files."
        : "The working tree is as it was before.";
    case "branch":
      return `The branch ${landing.branch} is deleted.`;
    case "request":
      return `${landing.request.url} is closed.`;
    case "file":
      return `${landing.path} stays.`;
    case "merged":
    case undefined:
      return undefined;
  }
}

export function describeDecider({ decision, by, actor }: Decision) {
  if (by === "person") return `${DECISIONS[decision].word} by ${actor}`;
  return decision === "accepted" ? "Merged automatically" : "Reverted outside Darner";
}

export function describeReason({ category, reason }: Decision) {
  if (category === null || category === "other") return reason;
  const words = OBJECTIONS[category];
  return words.toLowerCase() === reason?.toLowerCase() ? words : `${words}: ${reason}`;
}

export const CRITERIA: Record<Criterion, string> = {
  distance: "Small change",
  history: "Earlier fixes there",
  preference: "Model's choice",
};

export const PROVIDER_KINDS: Record<ProviderKind, string> = {
  hosted: "Services",
  local: "Servers on your machine",
  agent: "Coding agents",
};

export const EFFORTS: Record<Effort, string> = {
  none: "None",
  low: "Low",
  medium: "Medium",
  high: "High",
  max: "The most",
};

export const ROLES: Record<Role, string> = {
  default: "Default",
  sample: "Writes patches",
  fill: "Completes lines in the editor",
  agent: "Works as the agent",
  judge: "Writes tests and reviews",
  apply: "Fits partial edits into files",
  tidy: "Tidies a patch's style",
};
