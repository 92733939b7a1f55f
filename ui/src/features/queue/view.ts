import type { DefectSummary } from "../../api/generated";
import { goTo, route } from "../../shell/route";
import { createStore } from "../../store";
import { isAssignedTo } from "../team/people";
import { isClosed, ORDERS, type Order } from "./groups";

/** Each is empty for all. */
interface Filter {
  text: string;
  /** A path. */
  repository: string;
  /** "open" or "landed". */
  state: string;
  /** A level, a verdict other than verified, or "claim" for any verdict from another machine. */
  confidence: string;
  risk: string;
  /** "me", "nobody", or a name after an `@`. */
  assignee: string;
  /** The defects behind a figure. */
  basis: { label: string; ids: ReadonlySet<string> } | null;
}

export const NO_FILTER: Filter = {
  text: "",
  repository: "",
  state: "",
  confidence: "",
  risk: "",
  assignee: "",
  basis: null,
};
export const filter = createStore(NO_FILTER);
export const isNarrowed = (now: Filter) => Object.values(now).some(Boolean);

const storedOrder = localStorage.getItem("order") ?? "";
export const order = createStore(storedOrder in ORDERS ? (storedOrder as Order) : "newest");

export function sortBy(chosen: Order) {
  localStorage.setItem("order", chosen);
  order.set(chosen);
}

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
  goTo("queue");
  narrow({ ...NO_FILTER, basis: { label, ids: new Set(ids) } });
}

export function showLanded() {
  goTo("queue");
  narrow({ ...NO_FILTER, state: "landed" });
}

const confidenceOf = ({ is_claim, verdict, lead }: DefectSummary) =>
  is_claim ? "claim" : verdict === "verified" ? lead?.confidence : verdict;

const hasLanded = ({ status, is_alarmed }: DefectSummary) =>
  status === "fixed" || status === "accepted" || is_alarmed;

export function matcher({ text, repository, state, confidence, risk, assignee, basis }: Filter) {
  const words = text.normalize("NFKC").toLowerCase().match(/\S+/g) ?? [];
  const hasWords = ({ id, title, headline, repository, lead }: DefectSummary) => {
    const parts = [title, headline, repository.name, lead?.summary, lead?.branch];
    const all = parts.join(" ").normalize("NFKC").toLowerCase();
    return words.every((word) => all.includes(word) || (word.length >= 4 && id.startsWith(word)));
  };
  const isTheirs = ({ assignee: to, is_mine }: DefectSummary) => {
    if (to === null || assignee === "nobody") return to === null && assignee === "nobody";
    return assignee === "me" ? is_mine : isAssignedTo(to, assignee);
  };
  return (defect: DefectSummary) =>
    (!repository || defect.repository.path === repository) &&
    (!state || (state === "landed" ? hasLanded(defect) : !isClosed(defect))) &&
    (!confidence || confidenceOf(defect) === confidence) &&
    (!risk || defect.lead?.risk === risk) &&
    (!assignee || isTheirs(defect)) &&
    (!basis || basis.ids.has(defect.id)) &&
    (words.length === 0 || hasWords(defect));
}
