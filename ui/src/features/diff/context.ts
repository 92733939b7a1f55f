import type { PatchedFile } from "../../api/generated";
import type { FileDiff, Hunk, Line } from "./parse";

const LINES_A_STEP = 20;

/** A hunk with `steps` more of the file's lines on each side, and how many stay folded above it. */
export function unfolded(
  hunks: Hunk[],
  steps: (index: number) => number,
  text: string | undefined,
) {
  const all = text?.replace(/\n$/, "").split("\n") ?? [];
  const context = (from: number, to: number, shift: number): Line[] =>
    all.slice(from - 1, to - 1).map((text, index) => ({
      kind: "context",
      text,
      oldNumber: from + index + shift,
      newNumber: from + index,
      changed: [],
    }));
  const more = (gap: number) => (text === undefined ? 0 : steps(gap) * LINES_A_STEP);
  let shownTo = 1;
  const wider = hunks.map((hunk, index) => {
    const [start, end] = hunk.span;
    const from = Math.max(shownTo, start - more(index));
    const to = Math.max(
      end,
      Math.min(hunks[index + 1]?.span[0] ?? all.length + 1, end + more(index + 1)),
    );
    const [above, below] = [context(from, start, hunk.shifts[0]), context(end, to, hunk.shifts[1])];
    const faced = (lines: Line[]) => lines.map((line) => ({ old: line, new: line }));
    const folded = from - shownTo;
    shownTo = to;
    return {
      folded,
      lines: [...above, ...hunk.lines, ...below],
      pairs: [...faced(above), ...hunk.pairs, ...faced(below)],
    };
  });
  // Git gives three lines of context, so with fewer the file has ended.
  const mayGoOn = hunks
    .at(-1)
    ?.lines.slice(-3)
    .every(({ kind }) => kind === "context");
  return { hunks: wider, goesOn: text === undefined ? Boolean(mayGoOn) : shownTo <= all.length };
}

/** A file's text, and the way to ask for it unless it is known to be too large or not text. */
export function unfolding(file: FileDiff, whole?: PatchedFile[], onUnfold?: () => void) {
  const text = whole?.find(({ path }) => path === file.path)?.after;
  return { text, onUnfold: !whole || text !== undefined ? onUnfold : undefined };
}
