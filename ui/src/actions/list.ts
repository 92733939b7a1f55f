interface Action {
  label: string;
  group:
    | "Review"
    | "Queue"
    | "Team"
    | "Move"
    | "Repair"
    | "Intake"
    | "Findings"
    | "Evaluation"
    | "Go to"
    | "Window";
  /** Alternatives. "Mod" is Command on macOS and Control elsewhere; a space makes a sequence. */
  keys: readonly string[];
  /** Shown instead of the first key, when the keys are a range. */
  keysLabel?: string;
  /** Holding the key repeats it. */
  repeats?: boolean;
  /** Works while a text field has the focus. */
  whileTyping?: boolean;
  /** Makes sense only as a key, so the palette leaves it out. */
  keyOnly?: boolean;
  /** While it is available, it takes its key from an action of another page. */
  borrowsKey?: boolean;
}

const MOVE = { group: "Move", repeats: true, keyOnly: true } as const;
const FINDINGS = { group: "Findings", borrowsKey: true } as const;
const EVALUATION = { group: "Evaluation", borrowsKey: true } as const;

const LIST = {
  accept: { label: "Accept patch", group: "Review", keys: ["Mod+Enter"] },
  reject: { label: "Reject patch…", group: "Review", keys: ["r"] },
  acceptAs: { label: "Accept in another way…", group: "Review", keys: ["l"] },
  edit: { label: "Edit patch", group: "Review", keys: ["e"] },
  openInEditor: { label: "Open in my editor", group: "Review", keys: ["Mod+e"] },
  compare: { label: "Compare candidates…", group: "Review", keys: ["b"] },
  unfold: { label: "Unfold more context", group: "Review", keys: ["."], repeats: true },
  push: { label: "Push the commit", group: "Review", keys: [] },
  openRequest: { label: "Open a pull request for it", group: "Review", keys: [] },
  undo: { label: "Undo the last action", group: "Review", keys: ["Mod+z"] },
  revert: { label: "Revert patch…", group: "Review", keys: [] },
  keep: { label: "Keep the patch, and close its alarm", group: "Review", keys: [] },
  comment: { label: "Ask or request a change…", group: "Review", keys: ["a"] },
  choose: { label: "Say that this patch's result is right", group: "Review", keys: ["="] },
  secondOpinion: { label: "Get a second opinion", group: "Review", keys: ["o"] },
  showCalls: { label: "Show the model calls…", group: "Review", keys: [] },
  proveAgain: { label: "Prove again", group: "Review", keys: ["v"] },
  toggleFailure: { label: "Show or hide failure details", group: "Review", keys: ["f"] },
  showContext: { label: "Show what a model would see…", group: "Review", keys: ["w"] },
  toggleSplit: { label: "Switch unified and split diff", group: "Review", keys: ["d"] },
  toggleFilters: { label: "Show or hide the filters", group: "Queue", keys: [] },
  search: { label: "Search the queue", group: "Queue", keys: ["/"] },
  mark: { label: "Select for a bulk action", group: "Queue", keys: ["z"] },
  markAll: { label: "Select all that are listed", group: "Queue", keys: ["Mod+a"] },
  clear: {
    label: "Clear selection, or filters",
    group: "Queue",
    keys: ["Escape"],
    keysLabel: "Esc",
  },
  snooze: { label: "Snooze…", group: "Queue", keys: ["h"] },
  dismiss: { label: "Dismiss defect", group: "Queue", keys: ["Delete", "Backspace"] },
  reopen: { label: "Reopen or wake defect", group: "Queue", keys: ["u"] },
  merge: { label: "Merge defects…", group: "Queue", keys: ["m"] },
  split: { label: "Split defect…", group: "Queue", keys: [] },

  assign: { label: "Assign…", group: "Team", keys: ["@"] },
  assignToMe: { label: "Assign to me", group: "Team", keys: [] },
  assignToOwners: { label: "Assign by CODEOWNERS", group: "Team", keys: [] },
  unassign: { label: "Assign to nobody", group: "Team", keys: [] },
  tellTeam: { label: "Comment to the team", group: "Team", keys: [";"] },
  syncNow: { label: "Sync now", group: "Team", keys: [] },
  setUpSync: { label: "Share with the team…", group: "Team", keys: [] },
  stopSync: { label: "Stop sharing with the team", group: "Team", keys: [] },
  writeBundle: { label: "Write a bundle…", group: "Team", keys: [] },
  readBundles: { label: "Read bundles…", group: "Team", keys: [] },

  next: { ...MOVE, label: "Next item", keys: ["j"] },
  previous: { ...MOVE, label: "Previous item", keys: ["k"] },
  nextHunk: { ...MOVE, label: "Next hunk", keys: ["n"] },
  previousHunk: { ...MOVE, label: "Previous hunk", keys: ["p"] },
  pickCandidate: {
    ...MOVE,
    label: "Show candidate",
    keys: ["1", "2", "3", "4", "5", "6", "7", "8", "9"],
    keysLabel: "1–9",
  },

  startRepair: { label: "Start a repair", group: "Repair", keys: ["s"] },
  searchLonger: { label: "Search longer…", group: "Repair", keys: [] },
  giveHint: { label: "Give the model a hint…", group: "Repair", keys: [] },
  giveReproducer: { label: "Give a command that reproduces it…", group: "Repair", keys: [] },
  writePatch: { label: "Write a patch", group: "Repair", keys: [] },
  runWithOptions: { label: "Verify a patch, or repair with options…", group: "Repair", keys: [] },
  prepare: { label: "Fetch dependencies", group: "Repair", keys: [] },
  allow: { label: "Sandbox permissions…", group: "Repair", keys: [] },
  setCommands: { label: "Set the test command…", group: "Repair", keys: [] },
  removeRepository: { label: "Remove repository…", group: "Repair", keys: [] },
  cleanUp: { label: "Free disk space…", group: "Repair", keys: [] },
  doctor: { label: "Check this machine", group: "Repair", keys: [] },
  draftConfig: { label: "Create a darner.toml", group: "Repair", keys: [] },
  applyReply: { label: "Apply a model's reply…", group: "Repair", keys: [] },
  findSimilar: { label: "Find other places that need my edit", group: "Repair", keys: [] },
  addModel: { label: "Add a model…", group: "Repair", keys: [] },
  cancelRun: { label: "Cancel run or job", group: "Repair", keys: ["x"] },
  retryJob: { label: "Retry job", group: "Repair", keys: ["y"] },
  allowJob: { label: "Run the fork's code…", group: "Repair", keys: [] },
  addRepository: { label: "Add a repository…", group: "Repair", keys: ["Mod+o"] },
  trySample: { label: "Try the sample", group: "Repair", keys: [] },

  importLog: { label: "Import a log…", group: "Intake", keys: ["i"] },
  connectSource: { label: "Connect a source…", group: "Intake", keys: ["c"] },
  disconnectSource: { label: "Disconnect source…", group: "Intake", keys: [] },

  startReview: { ...FINDINGS, label: "Review a change…", keys: ["s"] },
  nextFinding: { ...MOVE, ...FINDINGS, label: "Next finding", keys: ["n"] },
  previousFinding: { ...MOVE, ...FINDINGS, label: "Previous finding", keys: ["p"] },
  markRight: { ...FINDINGS, label: "Mark right, or unmark", keys: ["y"] },
  markWrong: { ...FINDINGS, label: "Mark wrong, or unmark", keys: ["w"] },
  repairFinding: { ...FINDINGS, label: "Send to the repair queue", keys: ["f"] },
  showDefect: { ...FINDINGS, label: "Go to the finding's defect", keys: ["o"] },
  showFindingLog: { ...FINDINGS, label: "Show the finding's log…", keys: ["l"] },
  addFinding: { ...FINDINGS, label: "Add a missed finding…", keys: ["a"] },
  removeFinding: { ...FINDINGS, label: "Remove an added finding", keys: ["Delete"] },
  toggleHidden: { ...FINDINGS, label: "Show or hide the discarded findings", keys: ["h"] },
  saveSarif: { ...FINDINGS, label: "Save as SARIF…", keys: [] },
  postComments: { ...FINDINGS, label: "Comment on the pull request…", keys: [] },

  exportInsights: { label: "Export the insights…", group: "Window", keys: [] },

  showCases: { ...EVALUATION, label: "Show the cases", keys: ["1"] },
  showSample: { ...EVALUATION, label: "Check the sample", keys: ["2"] },
  showSplits: { ...EVALUATION, label: "Show the splits", keys: ["3"] },
  showEvals: { ...EVALUATION, label: "Show the runs", keys: ["4"] },
  showPrompts: { ...EVALUATION, label: "Show the prompts", keys: ["5"] },
  showReviewCases: { ...EVALUATION, label: "Show the review cases", keys: ["6"] },
  mine: { ...EVALUATION, label: "Find fixes in the git history…", keys: ["m"] },
  addCase: { ...EVALUATION, label: "Add a known fix…", keys: [] },
  importCases: { ...EVALUATION, label: "Import cases…", keys: [] },
  exportCases: { ...EVALUATION, label: "Export cases…", keys: [] },
  labelFix: { ...EVALUATION, label: "A fix", keys: ["y"] },
  labelNoFix: { ...EVALUATION, label: "Not a fix", keys: ["n"] },
  skipCommit: { ...EVALUATION, label: "Skip this commit", keys: ["j"] },
  lastCommit: { ...EVALUATION, label: "Back to the last commit", keys: ["k"] },
  startEval: { ...EVALUATION, label: "Start a run…", keys: ["s"] },
  resumeEval: { ...EVALUATION, label: "Resume run", keys: [] },
  writeEval: { ...EVALUATION, label: "Write the results to a file…", keys: [] },
  mergeEvals: { ...EVALUATION, label: "Merge files of results…", keys: [] },
  editPrompt: { ...EVALUATION, label: "Edit prompt", keys: ["e"] },
  keepPrompt: {
    group: "Evaluation",
    label: "Save as a version",
    keys: ["Mod+s"],
    whileTyping: true,
  },
  runPrompt: { ...EVALUATION, label: "Run this prompt…", keys: ["Mod+Enter"], whileTyping: true },
  renamePrompt: { ...EVALUATION, label: "Name this version…", keys: [] },
  promotePrompt: { ...EVALUATION, label: "Promote prompt", keys: [] },
  rollBackPrompt: { ...EVALUATION, label: "Roll back prompt", keys: [] },

  goToQueue: { label: "Go to Queue", group: "Go to", keys: ["g q"] },
  goToReviews: { label: "Go to Reviews", group: "Go to", keys: ["g v"] },
  goToInsights: { label: "Go to Insights", group: "Go to", keys: ["g i", "g d"] },
  goToEvaluation: { label: "Go to Evaluation", group: "Go to", keys: ["g e"] },
  goToSources: { label: "Go to Sources", group: "Go to", keys: ["g s"] },
  goToModels: { label: "Go to Models", group: "Go to", keys: ["g m"] },
  goToRepositories: { label: "Go to Repositories", group: "Go to", keys: ["g r"] },
  goToSettings: { label: "Go to Settings", group: "Go to", keys: ["g ,"] },
  showLanded: { label: "Show what has landed", group: "Go to", keys: ["g l", "g w"] },
  toggleActivity: { label: "Show or hide Activity", group: "Go to", keys: ["g a", "g j"] },
  back: { label: "Back", group: "Go to", keys: ["Alt+ArrowLeft", "Mod+["], keysLabel: "Alt+←" },
  forward: {
    label: "Forward",
    group: "Go to",
    keys: ["Alt+ArrowRight", "Mod+]"],
    keysLabel: "Alt+→",
  },

  palette: {
    label: "Command palette",
    group: "Window",
    keys: ["Mod+k"],
    whileTyping: true,
    keyOnly: true,
  },
  help: { label: "Keyboard shortcuts", group: "Window", keys: ["?"] },
  toggleTheme: { label: "Switch light and dark", group: "Window", keys: ["t"] },
  systemTheme: { label: "Follow the system's theme", group: "Window", keys: [] },
  closeWindow: { label: "Close the window", group: "Window", keys: ["Mod+w"], whileTyping: true },
  quit: { label: "Quit Darner", group: "Window", keys: ["Mod+q"], whileTyping: true },
} as const satisfies Record<string, Action>;

export type ActionId = keyof typeof LIST;

/** The one list behind the keys, the palette, the tooltips and the help sheet. */
export const ACTIONS: Record<ActionId, Action> = LIST;

export const ACTION_IDS = Object.keys(ACTIONS) as ActionId[];

export function byGroup(ids: ActionId[]) {
  const groups = new Set(ids.map((id) => ACTIONS[id].group));
  return [...groups].map((group) => ({
    group,
    ids: ids.filter((id) => ACTIONS[id].group === group),
  }));
}
