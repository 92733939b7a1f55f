import { listen, TauriEvent } from "@tauri-apps/api/event";

import { createStore } from "../store";

/** Whether files are being held over the window. */
export const hovering = createStore(false);

/** Drops come from Tauri, as paths: WebKitGTK gives the page's own drop event no files. */
export async function onFilesDropped(receive: (paths: string[]) => void) {
  await listen<{ paths: string[] }>(TauriEvent.DRAG_ENTER, ({ payload }) =>
    hovering.set(payload.paths.length > 0),
  );
  await listen(TauriEvent.DRAG_LEAVE, () => hovering.set(false));
  await listen<{ paths: string[] }>(TauriEvent.DRAG_DROP, ({ payload }) => {
    hovering.set(false);
    if (payload.paths.length > 0) receive(payload.paths);
  });
}
