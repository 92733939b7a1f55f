import { focusManager, notifyManager } from "@tanstack/react-query";
import { listen } from "@tauri-apps/api/event";

import { client } from "./client";
import type { DarnerError } from "./generated";
import { STORED } from "./queries";

/** Folds a burst of changes into one more read, so a slow query is neither starved nor left behind. */
function refresher(key: string) {
  const filter = { queryKey: [key] };
  let requests = 0;
  let reading: Promise<void> | undefined;

  async function read() {
    let served = 0;
    while (served !== requests) {
      // A read that is already under way may have begun before the change.
      if (client.isFetching({ ...filter, type: "active" }) === 0) served = requests;
      await client.invalidateQueries(filter, { cancelRefetch: false });
    }
    reading = undefined;
  }

  return () => {
    requests += 1;
    return (reading ??= read());
  };
}

const refreshers = STORED.map(refresher);

/** Ends once the components have the new data, so that what follows does not meet the old. */
export async function refresh() {
  await Promise.all(refreshers.map((refreshOne) => refreshOne()));
  // They are told a tick after the cache, in the order of this queue.
  await new Promise<void>((resolve) => notifyManager.schedule(resolve));
}

/** Keeps current every query that is first read after this, whichever process did the work. */
export async function followEngine() {
  // Coming back from an editor is when a proof is most likely to have gone stale.
  window.addEventListener("focus", () => focusManager.onFocus());
  await listen("store-changed", () => void refresh());
}

/** The watcher starts again by itself, but nothing arrives in the meantime. */
export const onWatcherFailure = (tell: (error: DarnerError) => void) =>
  listen<DarnerError>("watcher-failed", ({ payload }) =>
    tell({ ...payload, message: `Darner is not watching. ${payload.message}` }),
  );

/** With the id of the defect that it is about. */
export const onNotificationOpened = (open: (id: string) => void) =>
  listen<string>("open-defect", ({ payload }) => open(payload));
