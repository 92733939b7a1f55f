import { ACTIONS } from "../actions/list";
import { runAction } from "../actions/registry";
import { canOffer, REMEDIES } from "../actions/remedies";
import { problemOf, type Problem } from "../api/errors";
import { onRecovery } from "../api/invoke";
import { createStore } from "../store";
import type { Tone } from "../text/words";

const SHOWN_MS = 6000;
const SHOWN_WITH_A_BUTTON_MS = 12_000;

interface ToastAction {
  name: string;
  label: string;
  run: () => void;
}

export interface Toast {
  tone: Tone;
  title: string;
  body?: string;
  action?: ToastAction;
  /** It replaces the toast with the same topic, and stays until one replaces it or it is closed. */
  topic?: string;
  /** The error that it tells of. */
  cause?: unknown;
}

export const toasts = createStore<(Toast & { id: number })[]>([]);
let lastId = 0;

const remove = (isGone: (toast: Toast & { id: number }) => boolean) =>
  toasts.set(toasts.get().filter((toast) => !isGone(toast)));

export const dismissToast = (id: number) => remove((toast) => toast.id === id);
export const dismissTopic = (topic: string) => remove((toast) => toast.topic === topic);

onRecovery((error) => remove(({ cause }) => cause === error));

const stays = ({ tone, topic }: Toast) => tone === "bad" || topic !== undefined;

/** News fades, and replaces older news of its kind. An error stays until it is closed or mended. */
export function showToast(toast: Toast) {
  const id = ++lastId;
  remove((old) =>
    stays(old)
      ? old.title === toast.title || (toast.topic !== undefined && old.topic === toast.topic)
      : // News from work in the background must not take an Undo away.
        old.action?.name !== "undo" || (toast.action?.name === "undo" && !stays(toast)),
  );
  toasts.set([...toasts.get(), { ...toast, id }]);
  if (!stays(toast))
    setTimeout(() => dismissToast(id), toast.action ? SHOWN_WITH_A_BUTTON_MS : SHOWN_MS);
}

/** The action that mends it, if that can be taken from here. */
export function remedyFor({ remedy }: Problem, isInPlace: boolean): ToastAction | undefined {
  const name = remedy ? REMEDIES[remedy] : undefined;
  return name && canOffer(name, isInPlace)
    ? { name, label: ACTIONS[name].label, run: () => runAction(name) }
    : undefined;
}

export const showError = (error: unknown) => showErrorWith(error, undefined);

export function showErrorWith(error: unknown, action: ToastAction | undefined) {
  const problem = problemOf(error);
  const { message, next_step } = problem;
  showToast({
    tone: "bad",
    title: message,
    body: next_step,
    cause: error,
    action: action ?? remedyFor(problem, false),
  });
}
