import type { Repository, Spend } from "../api/generated";

export const shortId = (id: string) => id.slice(0, 8);

export const count = (amount: number, noun: string) =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

/** In whole numbers, unless that would turn a few into none, or most into all. */
export function percent(share: number | null) {
  const value = (share ?? 0) * 100;
  const margin = Math.min(value, 100 - value);
  return margin > 1e-9 && margin <= 0.5
    ? value.toFixed(Math.ceil(-Math.log10(margin)))
    : String(Math.round(value));
}

/** Its name. Where another has that name too, as much of its path as tells them apart. */
export function labelAmong(repositories: Repository[], { name, path }: Repository) {
  const namesakes = repositories.filter((other) => other.name === name && other.path !== path);
  if (namesakes.length === 0) return name;
  const parts = path.split("/");
  const ends = parts.map((_, index) => parts.slice(-1 - index).join("/"));
  return ends.find((end) => namesakes.every((other) => !other.path.endsWith(`/${end}`))) ?? path;
}

/** Prices are in US dollars. A small amount never reads as nothing. */
export const dollars = (amount: number) =>
  amount > 0 && amount < 0.005
    ? "under $0.01"
    : amount.toLocaleString("en", { style: "currency", currency: "USD" });

export const times = (amount: number) =>
  amount === 1 ? "once" : amount === 2 ? "twice" : count(amount, "time");

export const dateAndTime = (at: number) =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const place = (file: string, line: number | null) =>
  line === null ? file : `${file}:${line}`;

export const folderName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** As a stopwatch shows it: 0:07, 12:40. */
export function clock(milliseconds: number) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function duration(seconds: number) {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function age(milliseconds: number) {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  return `${Math.floor(minutes / (24 * 60))}d ago`;
}

/** Parts `tests/test_cart.py::test_total` into its scope and the name that tells it apart. */
export function splitTestName(test: string): { scope: string; name: string } {
  // Parameters, in brackets, can hold anything.
  const separator = test.split("[", 1).join().lastIndexOf("::");
  if (separator < 0) return { scope: "", name: test };
  return { scope: test.slice(0, separator), name: test.slice(separator + 2) };
}

export const spent = ({ calls, tokens, cost }: Spend) =>
  [count(calls, "call"), count(tokens, "token"), ...(cost === null ? [] : [dollars(cost)])].join(
    ", ",
  );

export function size(bytes: number) {
  const [amount, unit] = bytes < 1e9 ? [bytes / 1e6, "MB"] : [bytes / 1e9, "GB"];
  return `${amount.toFixed(1)} ${unit}`;
}

/** The items of what was typed with commas between them. */
export function listed(typed: string | null) {
  const items = typed?.split(",").map((it) => it.trim());
  return items?.filter((it) => it !== "") ?? null;
}

/** A call's outcome under a heading, where a plain result needs no verb. */
export const valueOf = (outcome: string) => outcome.replace(/^(returns|gives) /, "");
