import { keepPreviousData, queryOptions } from "@tanstack/react-query";

import { client } from "./client";
import { engine, type Candidate, type Defect, type Dimension } from "./generated";

/** The first key of each query that a write to the store can change. */
export const STORED = [
  "repositories",
  "runs",
  "summaries",
  "sources",
  "jobs",
  "defect",
  "calls",
  "models",
  "landed",
  "trust",
  "metrics",
  "insights",
  "cases",
  "case",
  "splits",
  "sample",
  "evals",
  "comparison",
  "grid",
  "trial",
  "prompts",
  "reviews",
  "review-cases",
  "sync",
] as const;

export const queries = {
  repositories: queryOptions({
    queryKey: ["repositories"],
    queryFn: engine.repositories,
    staleTime: Infinity,
  }),
  runs: queryOptions({
    queryKey: ["runs"],
    queryFn: engine.runs,
    staleTime: Infinity,
    // A run that is killed writes nothing, so only asking shows that it has ended.
    refetchInterval: ({ state }) =>
      state.data?.some((run) => run.state === "running") ? 1000 : false,
  }),
  summaries: queryOptions({
    queryKey: ["summaries"],
    queryFn: engine.summaries,
    staleTime: Infinity,
    // Comparing thousands of rows costs more than drawing the few in view.
    structuralSharing: false,
  }),
  sources: queryOptions({ queryKey: ["sources"], queryFn: engine.sources, staleTime: Infinity }),
  jobs: queryOptions({ queryKey: ["jobs"], queryFn: engine.jobs, staleTime: Infinity }),
  calls: (id: string) => queryOptions({ queryKey: ["calls", id], queryFn: () => engine.calls(id) }),
  models: queryOptions({ queryKey: ["models"], queryFn: engine.modelSetup }),
  landed: queryOptions({ queryKey: ["landed"], queryFn: engine.landed }),
  trust: (path: string) =>
    queryOptions({ queryKey: ["trust", path], queryFn: () => engine.trust(path, null) }),
  insights: (path: string | null, weeks: number) =>
    queryOptions({
      queryKey: ["insights", path, weeks],
      queryFn: () => engine.insights(path, weeks),
      placeholderData: keepPreviousData,
    }),
  metrics: (path: string | null, by: Dimension, since: string) =>
    queryOptions({
      queryKey: ["metrics", path, by, since],
      queryFn: () => engine.metrics(path, by, since),
      placeholderData: keepPreviousData,
    }),
  /** A new proof may be of another version of the test. */
  testSource: ({ id, failure, candidates, suspects }: Defect) =>
    queryOptions({
      queryKey: ["test", id, failure?.test, candidates[0]?.proof?.id, suspects.length],
      queryFn: () => engine.testSource(id),
    }),
  branches: (path: string) =>
    queryOptions({ queryKey: ["branches", path], queryFn: () => engine.branches(path) }),
  // These four also depend on the checkout, so they are read again whenever they are looked at.
  defect: (id: string) =>
    queryOptions({ queryKey: ["defect", id], queryFn: () => engine.defect(id) }),
  /** A defect shows at once, by the last look at its checkout. This looks again. */
  recheck: (id: string) =>
    queryOptions({
      queryKey: ["recheck", id],
      gcTime: 0,
      queryFn: async () => {
        if (await engine.recheck(id)) await client.invalidateQueries({ queryKey: ["defect"] });
        return null;
      },
    }),
  detection: (path: string) =>
    queryOptions({ queryKey: ["detection", path], queryFn: () => engine.detect(path) }),
  /** It runs the suite, so it is fetched only when a person asks for that. */
  trial: (path: string) =>
    queryOptions({
      queryKey: ["trial", path],
      queryFn: () => engine.tryTests(path),
      enabled: false,
    }),
  preview: (id: string) =>
    queryOptions({ queryKey: ["preview", id], queryFn: () => engine.preview(id), gcTime: 0 }),
  log: (id: string) =>
    queryOptions({
      queryKey: ["log", id],
      queryFn: async () => new Uint8Array(await engine.log(id)),
      staleTime: Infinity,
      gcTime: 0,
    }),
  /** A new proof may be of other files. */
  files: ({ id, proof }: Candidate) =>
    queryOptions({
      queryKey: ["files", id, proof?.id],
      queryFn: () => engine.patchedFiles(id),
      staleTime: Infinity,
    }),
  settings: (path: string | null) =>
    queryOptions({ queryKey: ["settings", path], queryFn: () => engine.settings(path) }),
  diskUse: queryOptions({ queryKey: ["disk"], queryFn: engine.diskUse }),
};
