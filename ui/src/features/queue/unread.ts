import type { DefectSummary } from "../../api/generated";
import { createStore } from "../../store";
import { isClosed } from "./groups";

const STORAGE_KEY = "read";

type Read = Partial<Record<string, string>>;

/** By defect: what its row said when its card was last open. */
export const read = createStore(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}") as Read);

const newsOf = ({ lead, is_alarmed }: DefectSummary) => `${lead?.id ?? ""}${is_alarmed ? "!" : ""}`;

/** It is new, or has got another best patch or an alarm since it was looked at. */
export const isUnread = (defect: DefectSummary, known: Read) =>
  (defect.status === "needs_review" || defect.status === "no_fix") &&
  known[defect.id] !== newsOf(defect);

/** Also forgets the defects that have closed. */
export function markRead(defect: DefectSummary, all: DefectSummary[]) {
  const known = read.get();
  if (!isUnread(defect, known)) return;
  const open = all.filter((it) => !isClosed(it) && it.id in known);
  read.set({
    ...Object.fromEntries(open.map(({ id }) => [id, known[id]])),
    [defect.id]: newsOf(defect),
  });
  localStorage.setItem(STORAGE_KEY, JSON.stringify(read.get()));
}
