import { useLayoutEffect } from "react";

import { createStore } from "../store";

export type SettingsPage = "settings" | "repositories" | "sources" | "models";
export type Page = "queue" | "reviews" | "insights" | "evaluation" | SettingsPage;

type Route = { page: Page } & Partial<Record<Page, string>>;

const LONGEST_HISTORY = 50;

/** The page in view, and what each page last had selected. */
export const route = createStore<Route>({ page: "queue" });

/** Where the user was, and where they have gone back from. The nearest is the last. */
export const trail = createStore<{ back: Route[]; forward: Route[] }>({ back: [], forward: [] });

export function select(page: Page, id: string) {
  route.set({ ...route.get(), [page]: id });
}

export function goTo(page: Page, id = route.get()[page]) {
  const from = route.get();
  if (from.page === page && from[page] === id) return;
  trail.set({ back: [...trail.get().back, from].slice(-LONGEST_HISTORY), forward: [] });
  route.set({ ...from, page, [page]: id });
}

export function step(direction: "back" | "forward") {
  const [from, all] = [route.get(), trail.get()];
  const to = all[direction].at(-1);
  if (!to) return;
  const opposite = direction === "back" ? "forward" : "back";
  trail.set({
    ...all,
    [direction]: all[direction].slice(0, -1),
    [opposite]: [...all[opposite], from],
  });
  route.set({ ...from, page: to.page, [to.page]: to[to.page] });
}

/** A page's selected id. It starts on the first row and then stays put, whatever arrives. */
export function useSelection(page: Page, ids: string[]) {
  const chosen = route.useValue()[page];
  const selected = chosen !== undefined && ids.includes(chosen) ? chosen : ids[0];
  useLayoutEffect(() => {
    if (selected !== undefined && selected !== chosen) select(page, selected);
  }, [page, selected, chosen]);
  return selected;
}
