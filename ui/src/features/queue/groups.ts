import type { DefectStatus, DefectSummary } from "../../api/generated";
import { TURNS } from "../../text/words";

type Turn = keyof typeof TURNS;

export interface Group {
  turn: Turn;
  defects: DefectSummary[];
}

export const isClosed = ({ status }: { status: DefectStatus }) =>
  status === "accepted" ||
  status === "fixed" ||
  status === "fixed_elsewhere" ||
  status === "obsolete" ||
  status === "dismissed";

export function turnOf(defect: DefectSummary, now: number): Turn {
  const { status, snoozed_until, needs_consent, has_conflict } = defect;
  if (snoozed_until !== null && snoozed_until > now) return "snoozed";
  if (has_conflict && isClosed(defect)) return "conflict";
  return needs_consent && status === "queued" ? "needs_review" : status;
}

/** The groups that have rows, by whose turn it is. */
export function groupsOf(defects: DefectSummary[], now: number): Group[] {
  return (Object.keys(TURNS) as Turn[])
    .map((turn) => ({ turn, defects: defects.filter((defect) => turnOf(defect, now) === turn) }))
    .filter((group) => group.defects.length > 0);
}

/** The defect to show once `id` is decided: the next that waits in `order`, or else the first that does. */
export function nextWaiting(defects: DefectSummary[], order: string[], id: string, now: number) {
  const byId = new Map(defects.map((defect) => [defect.id, defect]));
  const below = order.slice(order.indexOf(id) + 1).flatMap((it) => byId.get(it) ?? []);
  return [...below, ...defects.filter((defect) => defect.id !== id)].find(
    (defect) => turnOf(defect, now) === "needs_review",
  );
}
