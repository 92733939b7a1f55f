import { invoke } from "@tauri-apps/api/core";

import type {
  Abilities,
  BulkPlan,
  Call,
  Candidate,
  Checkup,
  Decision,
  Defect,
  DefectSummary,
  Delivered,
  Destination,
  Detection,
  Dimension,
  Imported,
  Job,
  Landed,
  Metrics,
  ModelSetup,
  NextEdit,
  Objection,
  PatchedFile,
  Preview,
  Profile,
  Remark,
  Repository,
  Role,
  Run,
  Service,
  Setting,
  Source,
  Trust,
  Usage,
} from "./generated";

/** What fails, and how to test. With nothing set, Darner finds out by itself. */
export interface Signal {
  from: string | null;
  repro: string | null;
  test: string | null;
  green: string | null;
  alerts: boolean;
  replay: boolean;
}

const UNSAID: Signal = {
  from: null,
  repro: null,
  test: null,
  green: null,
  alerts: false,
  replay: false,
};

export interface Allowance {
  reset: boolean;
  network: boolean;
  noSandbox: boolean;
  experiments: boolean;
  env: string[];
}

/** A hosted project as it was typed. The engine fills in what is null. */
interface Address {
  service: Service;
  project: string | null;
  url: string | null;
  token_variable: string | null;
}

export type Connection =
  | { kind: "commits"; on_save: boolean }
  | { kind: "logs"; path: string }
  | { kind: "hosted"; address: Address; token: string | null };

export interface AcceptOptions {
  destination?: Destination;
  onto?: string | null;
  despite_suspicion?: boolean;
  despite_verdict?: boolean;
  confirm_deletion?: boolean;
  subject?: string | null;
  skip_hooks?: boolean;
  run_changed_hooks?: boolean;
}

export interface RevertOptions {
  reason?: string | null;
  onto?: string | null;
  despite_breakage?: boolean;
  skip_hooks?: boolean;
  run_changed_hooks?: boolean;
}

export type Switch = { kind: "on"; threshold: number | null } | { kind: "off" };

/** The whole text of each file in the editor, by its path. */
export type Drafts = Record<string, [opened: string, now: string]>;

/** A log or a report that a person brings. */
export type Log = { kind: "file"; path: string } | { kind: "text"; text: string };

/** One function for each command that src-tauri/src/commands.rs lists, but those of evaluation.ts and reviews.ts. */
export const engine = {
  repositories: () => invoke<Repository[]>("repositories"),
  addRepository: (path: string) => invoke<Repository>("add_repository", { path }),
  pickFolder: (title: string) => invoke<string | null>("pick_folder", { title }),
  pickFile: (title: string) => invoke<string | null>("pick_file", { title }),
  pickNewFile: (title: string) => invoke<string | null>("pick_new_file", { title }),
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
  recheck: (id: string) => invoke<boolean>("recheck", { id }),
  snooze: (ids: string[], seconds: number | null) =>
    invoke<number | null>("snooze", { ids, seconds }),
  log: async (id: string) => new Uint8Array(await invoke<ArrayBuffer>("log", { id })),
  preview: (id: string) => invoke<Preview>("preview", { id }),
  withhold: (path: string, add: string[], remove: string[]) =>
    invoke<string[]>("withhold", { path, add, remove }),
  accept: (id: string, path: string, options: AcceptOptions) =>
    invoke<Delivered>("accept", { id, path, options }),
  planBulkAccept: (ids: string[]) => invoke<BulkPlan>("plan_bulk_accept", { ids }),
  acceptInBulk: (id: string) => invoke<Delivered>("accept_in_bulk", { id }),
  reject: (id: string, category: Objection | null, reason: string) =>
    invoke<Decision>("reject", { id, category, reason }),
  patchedFiles: (id: string) => invoke<PatchedFile[]>("patched_files", { id }),
  editFiles: (id: string, drafts: Drafts) => invoke<Candidate>("edit_files", { id, drafts }),
  drafts: () => invoke<Record<string, string>>("drafts"),
  keepDraft: (key: string, text: string | null) => invoke<null>("keep_draft", { key, text }),
  nextEdit: (id: string, drafts: Drafts, declined: number) =>
    invoke<NextEdit | null>("next_edit", { id, drafts, declined }),
  complete: (id: string, path: string, prefix: string, suffix: string) =>
    invoke<string | null>("complete", { id, path, prefix, suffix }),
  openInEditor: (path: string, file: string, line: number) =>
    invoke<null>("open_in_editor", { path, file, line }),
  settings: (path: string | null) => invoke<Setting[]>("settings", { path }),
  configure: (path: string | null, changes: Record<string, string | null>) =>
    invoke<Setting[]>("configure", { path, changes }),
  diskUse: () => invoke<Usage[]>("disk_use"),
  doctor: () => invoke<Checkup[]>("doctor"),
  cleanUp: () => invoke<number>("clean_up"),
  removeRepository: (path: string) => invoke<Repository>("remove_repository", { path }),
  defectsBehind: (path: string | null, figure: string, group: [Dimension, string] | null) =>
    invoke<string[]>("defects_behind", { path, figure, group }),
  undo: (id: string) => invoke<Decision>("undo", { id }),
  revert: (id: string, options: RevertOptions) => invoke<Delivered>("revert", { id, options }),
  keep: (id: string) => invoke<Landed>("keep", { id }),
  landed: () => invoke<Landed[]>("landed"),
  trust: (path: string, threshold: number | null = null) =>
    invoke<Trust>("trust", { path, threshold }),
  switchAutoMerge: (path: string, to: Switch) => invoke<Trust>("switch_auto_merge", { path, to }),
  metrics: (path: string | null, by: Dimension) => invoke<Metrics>("metrics", { path, by }),
  choose: (id: string) => invoke<Candidate>("choose", { id }),
  proveAgain: (id: string) => invoke<Candidate>("prove_again", { id }),
  similar: (path: string) => invoke<number>("similar", { path }),
  dismiss: (id: string) => invoke<Defect>("dismiss", { id }),
  reopen: (id: string) => invoke<Defect>("reopen", { id }),
  merge: (ids: string[]) => invoke<Defect>("merge", { ids }),
  split: (id: string, parts: number[]) => invoke<Defect[]>("split", { id, parts }),
  import: (path: string, log: Log, commit: string | null) =>
    invoke<Imported>("import", { path, log, commit }),
  sources: () => invoke<Source[]>("sources"),
  connectSource: (path: string, connection: Connection) =>
    invoke<Source>("connect_source", { path, connection }),
  disconnect: (id: string) => invoke<Source>("disconnect", { id }),
  jobs: () => invoke<Job[]>("jobs"),
  cancelJob: (id: string) => invoke<Job>("cancel_job", { id }),
  retryJob: (id: string) => invoke<Job>("retry_job", { id }),
  modelSetup: () => invoke<ModelSetup>("model_setup"),
  saveProfile: (name: string, profile: Partial<Profile>, key: string | null) =>
    invoke<ModelSetup>("save_profile", { name, profile, key }),
  assignRole: (role: Role, name: string | null) =>
    invoke<ModelSetup>("assign_role", { role, name }),
  removeProfile: (name: string) => invoke<ModelSetup>("remove_profile", { name }),
  testModel: (name: string) => invoke<Abilities>("test_model", { name }),
  overridePrompt: (name: string) => invoke<string>("override_prompt", { name }),
  calls: (id: string) => invoke<Call[]>("calls", { id }),
  revise: (id: string, comment: string) => invoke<Remark>("revise", { id, comment }),
  apply: (path: string, reply: string) => invoke<string[]>("apply", { path, reply }),
  allowJob: (id: string) => invoke<Job>("allow_job", { id }),
};
