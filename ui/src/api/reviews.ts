import { queryOptions } from "@tanstack/react-query";
import { invoke } from "@tauri-apps/api/core";

import type { Defect, Finding, Mark, PatchedFile, Review } from "./generated";

export type Reviewed =
  | { kind: "uncommitted" | "staged" }
  | { kind: "range"; range: string }
  | { kind: "patch"; file: string }
  | { kind: "request"; number: number }
  | { kind: "candidate"; id: string };

export interface ReviewOptions {
  no_model?: boolean;
  no_check?: boolean;
  allow_fork?: boolean;
  overrides?: { test_command: string | null; timeout: number | null };
}

type MissedFinding = Pick<Finding, "file" | "line" | "category" | "severity" | "description">;

interface Posted {
  created: number;
  updated: number;
  unchanged: number;
  unplaced: number;
}

/** One function for each command of the Reviews page that changes something. */
export const reviews = {
  start: (path: string, what: Reviewed, options: ReviewOptions) =>
    invoke<Review>("review", { path, what, options }),
  mark: (id: string, mark: Mark | null) => invoke<Finding>("mark_finding", { id, mark }),
  add: (id: string, missed: MissedFinding) => invoke<Finding>("add_finding", { id, missed }),
  repair: (id: string) => invoke<Defect>("repair_finding", { id }),
  comment: (id: string) => invoke<Posted>("comment_on_request", { id }),
  writeSarif: (id: string, file: string) => invoke<null>("write_sarif", { id, file }),
};

export const reviewQueries = {
  all: queryOptions({
    queryKey: ["reviews"],
    queryFn: () => invoke<Review[]>("reviews"),
    staleTime: Infinity,
  }),
  /** A review's id is made of its two trees, so its diff never changes. */
  diff: (id: string) =>
    queryOptions({
      queryKey: ["review-diff", id],
      queryFn: () => invoke<string>("review_diff", { id }),
      staleTime: Infinity,
    }),
  files: (id: string) =>
    queryOptions({
      queryKey: ["reviewed-files", id],
      queryFn: () => invoke<PatchedFile[]>("reviewed_files", { id }),
      staleTime: Infinity,
    }),
};
