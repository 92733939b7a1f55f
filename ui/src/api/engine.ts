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

/** One function for each command in src-tauri/src/commands.rs. */
export const engine = {
  repositories: () => invoke<Repository[]>("repositories"),
  addRepository: (path: string) => invoke<Repository>("add_repository", { path }),
  pickFolder: () => invoke<string | null>("pick_folder"),
  detect: (path: string) => invoke<Detection>("detect", { path }),
  createDemo: () => invoke<Repository>("create_demo"),
  fix: (path: string) => invoke<null>("fix", { path }),
  runs: () => invoke<Run[]>("runs"),
  cancelRun: (id: string) => invoke<null>("cancel_run", { id }),
  summaries: () => invoke<DefectSummary[]>("summaries"),
  defect: (id: string) => invoke<Defect>("defect", { id }),
  log: (id: string) => invoke<string>("log", { id }),
  accept: (id: string) => invoke<Decision>("accept", { id }),
  reject: (id: string, reason: string) => invoke<Decision>("reject", { id, reason }),
  proveAgain: (id: string) => invoke<Candidate>("prove_again", { id }),
};
