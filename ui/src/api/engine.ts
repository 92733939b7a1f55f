import { invoke } from "@tauri-apps/api/core";

import type {
  Candidate,
  Decision,
  Defect,
  DefectSummary,
  Detection,
  Repository,
  Run,
} from "./generated";

/** What fails, and how to test. With nothing set, Darner finds out by itself. */
export interface Signal {
  from: string | null;
  repro: string | null;
  test: string | null;
  alerts: boolean;
}

const UNSAID: Signal = { from: null, repro: null, test: null, alerts: false };

export interface Allowance {
  reset: boolean;
  network: boolean;
  noSandbox: boolean;
  env: string[];
}

/** One function for each command in src-tauri/src/commands.rs. */
export const engine = {
  repositories: () => invoke<Repository[]>("repositories"),
  addRepository: (path: string) => invoke<Repository>("add_repository", { path }),
  pickFolder: () => invoke<string | null>("pick_folder"),
  detect: (path: string) => invoke<Detection>("detect", { path }),
  createDemo: () => invoke<Repository>("create_demo"),
  prepare: (path: string) => invoke<null>("prepare", { path }),
  init: (path: string) => invoke<string>("init", { path }),
  allow: (path: string, allowance: Allowance) => invoke<string[]>("allow", { path, ...allowance }),
  fix: (path: string, signal = UNSAID) => invoke<null>("fix", { path, signal }),
  verify: (path: string, patch: string, signal: Signal) =>
    invoke<null>("verify", { path, patch, signal }),
  runs: () => invoke<Run[]>("runs"),
  cancelRun: (id: string) => invoke<null>("cancel_run", { id }),
  summaries: () => invoke<DefectSummary[]>("summaries"),
  defect: (id: string) => invoke<Defect>("defect", { id }),
  log: (id: string) => invoke<string>("log", { id }),
  accept: (id: string, despiteSuspicion: boolean) =>
    invoke<Decision>("accept", { id, despiteSuspicion }),
  reject: (id: string, reason: string) => invoke<Decision>("reject", { id, reason }),
  proveAgain: (id: string) => invoke<Candidate>("prove_again", { id }),
};
