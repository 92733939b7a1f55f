import { problemOf } from "../api/errors";
import { createStore } from "../store";
import type { Tone } from "../text/words";

const SHOWN_MS = 6000;

interface Toast {
  tone: Tone;
  title: string;
  body?: string;
}

export const toasts = createStore<(Toast & { id: number })[]>([]);
let lastId = 0;

export const dismissToast = (id: number) =>
  toasts.set(toasts.get().filter((toast) => toast.id !== id));

/** News replaces older news and fades; an error stays until it is dismissed. */
export function showToast(toast: Toast) {
  const id = ++lastId;
  const errors = toasts.get().filter(({ tone, title }) => tone === "bad" && title !== toast.title);
  toasts.set([...errors, { ...toast, id }]);
  if (toast.tone !== "bad") setTimeout(() => dismissToast(id), SHOWN_MS);
}

export function showError(error: unknown) {
  const { message, next_step } = problemOf(error);
  showToast({ tone: "bad", title: message, body: next_step });
}
