import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { invoke } from "@tauri-apps/api/core";

import type {
  Case,
  CaseFilter,
  CaseImport,
  CaseListing,
  CaseRow,
  Comparison,
  EvalReport,
  EvalRequest,
  EvalRun,
  Exported,
  ExportFormat,
  Grid,
  KeptPrompt,
  Mined,
  ReviewCase,
  Sample,
  Split,
  SplitReport,
  TrialDetail,
} from "./generated";

export interface MineOptions {
  since: string | null;
  limit: number | null;
  skip_proofs: boolean;
}

interface KnownFix {
  patch: string;
  set: string | null;
  title: string | null;
  split: Split | null;
  date: string | null;
  overrides: { test_command: string | null; timeout: number | null };
}

/** One function for each command of the Evaluation page that changes something. */
export const evaluation = {
  exportCases: (filter: CaseFilter, format: ExportFormat, file: string) =>
    invoke<Exported>("export_cases", { filter, format, file }),
  exportReviewCases: (filter: CaseFilter, file: string) =>
    invoke<Exported>("export_review_cases", { filter, file }),
  importCases: (file: string) => invoke<CaseImport>("import_cases", { file }),
  mine: (path: string, options: MineOptions) => invoke<Mined>("mine", { path, options }),
  addCase: (path: string, fix: KnownFix) => invoke<CaseRow>("add_case", { path, fix }),
  labelCase: (id: string, isFix: boolean) => invoke<null>("label_case", { id, isFix }),
  begin: (request: EvalRequest, shard: string | null) =>
    invoke<EvalRun>("begin_eval", { request, shard }),
  continue: (id: string, shard: string | null, withSkipped: boolean) =>
    invoke<EvalReport>("continue_eval", { id, shard, withSkipped }),
  stop: (id: string) => invoke<null>("stop_eval", { id }),
  write: (id: string, file: string) => invoke<null>("write_eval", { id, file }),
  merge: (files: string[]) => invoke<EvalReport>("merge_evals", { files }),
  labelTrial: (id: string, agrees: boolean) => invoke<TrialDetail>("label_trial", { id, agrees }),
  savePrompt: (name: string, text: string) => invoke<KeptPrompt>("save_prompt", { name, text }),
  promote: (version: string, untested: boolean) =>
    invoke<KeptPrompt>("promote_prompt", { version, untested }),
  rollBack: (name: string) => invoke<KeptPrompt>("roll_back_prompt", { name }),
};

export const evaluationQueries = {
  cases: (filter: CaseFilter) =>
    queryOptions({
      queryKey: ["cases", filter],
      queryFn: () => invoke<CaseListing>("cases", { filter }),
      placeholderData: keepPreviousData,
      staleTime: Infinity,
      structuralSharing: false,
    }),
  reviewCases: (filter: CaseFilter) =>
    queryOptions({
      queryKey: ["review-cases", filter],
      queryFn: () => invoke<ReviewCase[]>("review_cases", { filter }),
      placeholderData: keepPreviousData,
      staleTime: Infinity,
    }),
  case: (id: string) =>
    queryOptions({ queryKey: ["case", id], queryFn: () => invoke<Case>("eval_case", { id }) }),
  splits: queryOptions({ queryKey: ["splits"], queryFn: () => invoke<SplitReport>("splits") }),
  sample: (path: string | null) =>
    queryOptions({ queryKey: ["sample", path], queryFn: () => invoke<Sample>("sample", { path }) }),
  evals: queryOptions({ queryKey: ["evals"], queryFn: () => invoke<EvalReport[]>("evals") }),
  /** Each look at a blind run counts as a use, so nothing but `refetch` may take one. */
  comparison: (baseline: EvalReport, candidate: EvalReport) => {
    const ids = { baseline: baseline.run.id, candidate: candidate.run.id };
    const isBlind = baseline.run.plan.is_blind || candidate.run.plan.is_blind;
    return queryOptions({
      queryKey: isBlind
        ? ["blind-comparison", ids, baseline.scores, candidate.scores]
        : ["comparison", ids],
      queryFn: () => invoke<Comparison>("compare_evals", ids),
      ...(isBlind && { enabled: false, gcTime: Infinity }),
    });
  },
  grid: (ids: string[]) =>
    queryOptions({ queryKey: ["grid", ids], queryFn: () => invoke<Grid>("eval_grid", { ids }) }),
  trial: (id: string) =>
    queryOptions({ queryKey: ["trial", id], queryFn: () => invoke<TrialDetail>("trial", { id }) }),
  prompts: queryOptions({
    queryKey: ["prompts"],
    queryFn: () => invoke<KeptPrompt[]>("prompt_versions"),
  }),
};
