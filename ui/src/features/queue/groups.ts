import type { DefectStatus, DefectSummary } from "../../api/generated";
import { TURNS } from "../../text/words";

type Turn = keyof typeof TURNS;

export interface Group {
  turn: Turn;
  defects: DefectSummary[];
}

const rankOf = ({ verdict, lead }: DefectSummary) =>
  verdict === "verified" && lead ? ["high", "medium", "low"].indexOf(lead.confidence) : 3;
const sizeOf = ({ lead }: DefectSummary) => (lead ? lead.added + lead.removed : Number.MAX_VALUE);

/** Each gives a key, of which the least comes first. Only the last changes when a failure repeats. */
export const ORDERS = {
  newest: { label: "Newest first", key: (it) => -it.first_seen },
  oldest: { label: "Oldest first", key: (it) => it.first_seen },
  confidence: { label: "Highest confidence first", key: rankOf },
  size: { label: "Smallest patch first", key: sizeOf },
  count: { label: "Most frequent first", key: (it) => -it.count },
} satisfies Record<string, { label: string; key: (defect: DefectSummary) => number }>;

export type Order = keyof typeof ORDERS;

export const isClosed = ({ status }: { status: DefectStatus }) =>
  status === "accepted" ||
  status === "fixed" ||
  status === "fixed_elsewhere" ||
  status === "obsolete" ||
  status === "dismissed";

function turnOf(defect: DefectSummary, now: number): Turn {
  const { status, snoozed_until, needs_consent, has_conflict, assignee, is_mine } = defect;
  if (snoozed_until !== null && snoozed_until > now) return "snoozed";
  if (has_conflict && isClosed(defect)) return "conflict";
  if (defect.is_unpushed && isClosed(defect)) return "unpushed";
  if (status !== "needs_review" && !(needs_consent && status === "queued")) return status;
  return assignee === null ? "needs_review" : is_mine ? "mine" : "theirs";
}

/** An edit that Darner offers, and that no failure asks for, can wait. */
const isAnOffer = ({ verdict, headline }: DefectSummary) =>
  verdict === "unproven" && headline === "";

/** The groups that have rows, by whose turn it is. */
export function groupsOf(defects: DefectSummary[], order: Order, now: number): Group[] {
  const { key } = ORDERS[order];
  const sorted = defects.toSorted(
    (one, other) =>
      Number(isAnOffer(one)) - Number(isAnOffer(other)) ||
      key(one) - key(other) ||
      other.first_seen - one.first_seen ||
      (one.id < other.id ? -1 : 1),
  );
  return (Object.keys(TURNS) as Turn[])
    .map((turn) => ({ turn, defects: sorted.filter((defect) => turnOf(defect, now) === turn) }))
    .filter((group) => group.defects.length > 0);
}

/** The user's own. While nothing that waits is assigned to anybody, all of it is theirs. */
export function countOwn(defects: DefectSummary[], now: number) {
  const turns = defects.map((defect) => turnOf(defect, now));
  const own = turns.some((turn) => turn === "mine" || turn === "theirs") ? "mine" : "needs_review";
  return turns.filter((turn) => turn === own).length;
}

/** The defect to show once `id` is decided: the next that waits in `order`, or else the first that does. */
export function nextWaiting(defects: DefectSummary[], order: string[], id: string, now: number) {
  const byId = new Map(defects.map((defect) => [defect.id, defect]));
  const below = order.slice(order.indexOf(id) + 1).flatMap((it) => byId.get(it) ?? []);
  return [...below, ...defects.filter((defect) => defect.id !== id)].find((defect) =>
    ["mine", "needs_review"].includes(turnOf(defect, now)),
  );
}
