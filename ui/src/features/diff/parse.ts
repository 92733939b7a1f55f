import { diffArrays, parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

/** Start and end offsets in a line; the end is excluded. */
type Range = [number, number];

export interface Line {
  kind: "context" | "removed" | "added";
  text: string;
  oldNumber?: number;
  newNumber?: number;
  /** The words that differ from the line's counterpart. */
  changed: Range[];
  noNewline?: boolean;
}

/** What faces what in a split diff. A context line faces itself. */
interface Pair {
  old?: Line;
  new?: Line;
}

export interface Hunk {
  /** In the new file; the end is excluded. */
  span: Range;
  /** Of the old numbers from the new ones, above and below it. */
  shifts: [number, number];
  lines: Line[];
  pairs: Pair[];
}

export interface FileDiff {
  path: string;
  /** Changes that no line shows. */
  notes: string[];
  added: number;
  removed: number;
  hunks: Hunk[];
}

/** Lines further apart than this many words are not worth comparing word by word. */
const MAX_WORD_EDITS = 60;

/** Null for no diff, or text that is none. */
export function filesOf(diff: string | null) {
  try {
    return diff ? parseDiff(diff) : null;
  } catch {
    return null;
  }
}

/** Throws when the text is not a unified diff. */
export const parseDiff = (diff: string): FileDiff[] => parsePatch(diff).map(readFile);

function readFile(patch: StructuredPatch): FileDiff {
  const [from, to] = [patch.oldFileName, patch.newFileName].map((name) =>
    name === "/dev/null" ? undefined : name?.replace(/^[ab]\//, ""),
  );
  const path = to ?? from;
  if (path === undefined) throw new Error("The diff names no file.");

  const { oldMode, newMode } = patch;
  const notes = [
    (patch.isCreate || !from) && "new file",
    (patch.isDelete || !to) && "deleted",
    from && to && from !== to && `${patch.isCopy ? "copied" : "renamed"} from ${from}`,
    oldMode && newMode && `mode ${oldMode} to ${newMode}`,
    !oldMode && newMode === "100755" && "executable",
    !oldMode && newMode === "120000" && "symbolic link",
    patch.isBinary && "binary",
  ].filter((note) => typeof note === "string");

  const hunks = patch.hunks.map(readHunk);
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const total = (kind: Line["kind"]) => lines.filter((line) => line.kind === kind).length;
  return { path, notes, added: total("added"), removed: total("removed"), hunks };
}

function readHunk(hunk: StructuredPatchHunk): Hunk {
  let { oldStart: oldNumber, newStart: newNumber } = hunk;
  const lines: Line[] = [];
  for (const raw of hunk.lines) {
    const kind = raw.startsWith("+") ? "added" : raw.startsWith("-") ? "removed" : "context";
    const previous = lines.at(-1);
    if (raw.startsWith("\\") && previous) {
      previous.noNewline = true;
      continue;
    }
    lines.push({
      kind,
      text: raw.slice(1),
      oldNumber: kind === "added" ? undefined : oldNumber++,
      newNumber: kind === "removed" ? undefined : newNumber++,
      changed: [],
    });
  }
  const pairs = pairUp(lines);
  for (const pair of pairs) {
    if (pair.old && pair.new && pair.old !== pair.new) markChangedWords(pair.old, pair.new);
  }
  return {
    span: [hunk.newStart, newNumber],
    shifts: [hunk.oldStart - hunk.newStart, oldNumber - newNumber],
    lines,
    pairs,
  };
}

function pairUp(lines: Line[]): Pair[] {
  const pairs: Pair[] = [];
  let unanswered: Pair[] = [];
  for (const line of lines) {
    if (line.kind === "context") {
      unanswered = [];
      pairs.push({ old: line, new: line });
    } else if (line.kind === "removed") {
      const pair = { old: line };
      unanswered.push(pair);
      pairs.push(pair);
    } else {
      const pair = unanswered.shift();
      if (pair) pair.new = line;
      else pairs.push({ new: line });
    }
  }
  return pairs;
}

/** An operator is one word, so that `>` becoming `>=` marks both sides. */
const wordsOf = (text: string) => text.match(/[\p{L}\p{N}_]+|[<>=!&|+\-*/%^]+|\s+|./gsu) ?? [];

function markChangedWords(old: Line, replacement: Line) {
  const changes = diffArrays(wordsOf(old.text), wordsOf(replacement.text), {
    maxEditLength: MAX_WORD_EDITS,
  });
  const shareAWord = changes?.some(
    ({ added, removed, value }) => !added && !removed && value.join("").trim(),
  );
  if (!changes || !shareAWord) return;

  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, value } of changes) {
    const { length } = value.join("");
    if (removed) old.changed.push([oldAt, oldAt + length]);
    if (added) replacement.changed.push([newAt, newAt + length]);
    if (!added) oldAt += length;
    if (!removed) newAt += length;
  }
}

const LINES_DRAWN_AT_ONCE = 300;

export const isLong = (files: FileDiff[]) =>
  files.flatMap(({ hunks }) => hunks).reduce((sum, hunk) => sum + hunk.lines.length, 0) >
  LINES_DRAWN_AT_ONCE;
