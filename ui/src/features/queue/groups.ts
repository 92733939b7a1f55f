import type { DefectStatus, DefectSummary } from "../../api/generated";
import { STATUSES } from "../../text/words";

export const isClosed = ({ status }: { status: DefectStatus }) =>
  status === "fixed" || status === "fixed_elsewhere" || status === "dismissed";

/** The groups that have rows, by whose turn it is. */
export function groupsOf(defects: DefectSummary[]) {
  return (Object.keys(STATUSES) as DefectStatus[])
    .map((status) => ({ status, defects: defects.filter((defect) => defect.status === status) }))
    .filter((group) => group.defects.length > 0);
}

/** The defect to show once `id` is decided: the next that waits, wrapping round. */
export function nextWaiting(defects: DefectSummary[], id: string) {
  const at = defects.findIndex((defect) => defect.id === id);
  return [...defects.slice(at + 1), ...defects.slice(0, Math.max(at, 0))].find(
    ({ status }) => status === "needs_review",
  );
}
