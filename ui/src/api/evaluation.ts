import { keepPreviousData, queryOptions } from "@tanstack/react-query";

import { engine, type CaseFilter, type EvalReport, type EvalRequest } from "./generated";

export const evaluationQueries = {
  cases: (filter: CaseFilter) =>
    queryOptions({
      queryKey: ["cases", filter],
      queryFn: () => engine.cases(filter),
      placeholderData: keepPreviousData,
      staleTime: Infinity,
      structuralSharing: false,
    }),
  reviewCases: (filter: CaseFilter) =>
    queryOptions({
      queryKey: ["review-cases", filter],
      queryFn: () => engine.reviewCases(filter),
      placeholderData: keepPreviousData,
      staleTime: Infinity,
    }),
  case: (id: string) =>
    queryOptions({ queryKey: ["case", id], queryFn: () => engine.evalCase(id) }),
  estimate: (request: EvalRequest) =>
    queryOptions({
      queryKey: ["estimate", request],
      queryFn: () => engine.estimateEval(request),
      placeholderData: keepPreviousData,
      gcTime: 0,
    }),
  splits: queryOptions({ queryKey: ["splits"], queryFn: () => engine.splits() }),
  sample: (path: string | null) =>
    queryOptions({ queryKey: ["sample", path], queryFn: () => engine.sample(path) }),
  evals: queryOptions({ queryKey: ["evals"], queryFn: () => engine.evals() }),
  /** Each look at a blind run counts as a use, so nothing but `refetch` may take one. */
  comparison: (baseline: EvalReport, candidate: EvalReport) => {
    const ids = { baseline: baseline.run.id, candidate: candidate.run.id };
    const isBlind = baseline.run.plan.is_blind || candidate.run.plan.is_blind;
    return queryOptions({
      queryKey: isBlind
        ? ["blind-comparison", ids, baseline.scores, candidate.scores]
        : ["comparison", ids],
      queryFn: () => engine.compareEvals(ids.baseline, ids.candidate),
      ...(isBlind && { enabled: false, gcTime: Infinity }),
    });
  },
  grid: (ids: string[]) =>
    queryOptions({ queryKey: ["grid", ids], queryFn: () => engine.evalGrid(ids) }),
  trial: (id: string) => queryOptions({ queryKey: ["trial", id], queryFn: () => engine.trial(id) }),
  prompts: queryOptions({
    queryKey: ["prompts"],
    queryFn: () => engine.promptVersions(),
  }),
};
