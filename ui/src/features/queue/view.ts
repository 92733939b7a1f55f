import type { DefectSummary } from "../../api/generated";
import { goTo, route } from "../../shell/route";
import { createStore } from "../../store";
import { isAssignedTo } from "../team/people";

interface Filter {
  text: string;
  /** A path; empty for all, as are `verdict` and `assignee`. */
  repository: string;
  /** One of this machine's, or "claim" for any from another. */
  verdict: string;
  /** "me", "nobody", or a name after an `@`. */
  assignee: string;
  /** The defects behind a figure of the dashboard. */
  basis: { label: string; ids: ReadonlySet<string> } | null;
}

export const NO_FILTER: Filter = {
  text: "",
  repository: "",
  verdict: "",
  assignee: "",
  basis: null,
};
export const filter = createStore(NO_FILTER);
export const isNarrowed = (now: Filter) => Object.values(now).some(Boolean);

/** The ids that a bulk action is for. */
export const marks = createStore<ReadonlySet<string>>(new Set());
export const unmarkAll = () => marks.set(new Set());

export function toggleMark(id: string) {
  const next = new Set(marks.get());
  if (!next.delete(id)) next.add(id);
  marks.set(next);
}

/** The selection starts anew, and nothing stays marked out of sight. */
export function narrow(change: Partial<Filter>) {
  filter.set({ ...filter.get(), ...change });
  route.set({ ...route.get(), queue: undefined });
  unmarkAll();
}

export function showOnly(label: string, ids: string[]) {
  narrow({ ...NO_FILTER, basis: { label, ids: new Set(ids) } });
  goTo("queue");
}

/** `me` is who that is in each repository, by its path. */
export function matcher(
  { text, repository, verdict, assignee, basis }: Filter,
  me: Record<string, string>,
) {
  const words = text.normalize("NFKC").toLowerCase().match(/\S+/g) ?? [];
  const hasWords = ({ id, title, headline, repository }: DefectSummary) => {
    const all = `${title} ${headline} ${repository.name}`.normalize("NFKC").toLowerCase();
    return words.every((word) => all.includes(word) || (word.length >= 4 && id.startsWith(word)));
  };
  const isTheirs = ({ assignee: to, repository }: DefectSummary) => {
    if (to === null || assignee === "nobody") return to === null && assignee === "nobody";
    return isAssignedTo(to, assignee === "me" ? (me[repository.path] ?? "") : assignee);
  };
  return (defect: DefectSummary) =>
    (!repository || defect.repository.path === repository) &&
    (!verdict || (defect.is_claim ? "claim" : defect.verdict) === verdict) &&
    (!assignee || isTheirs(defect)) &&
    (!basis || basis.ids.has(defect.id)) &&
    (words.length === 0 || hasWords(defect));
}
