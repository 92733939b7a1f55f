import { ACTION_IDS, ACTIONS, type ActionId } from "./list";

export const IS_MAC = typeof navigator !== "undefined" && navigator.userAgent.includes("Mac");

type Press = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey">;

/** A key press as the list of actions spells it; null when it holds a modifier that none uses. */
export function chordOf(press: Press, isMac = IS_MAC) {
  const [mod, other] = isMac ? [press.metaKey, press.ctrlKey] : [press.ctrlKey, press.metaKey];
  if (other) return null;
  if (press.altKey) return mod || !press.key.startsWith("Arrow") ? null : `Alt+${press.key}`;
  const key = press.key.length === 1 ? press.key.toLowerCase() : press.key;
  return mod ? `Mod+${key}` : key;
}

export function actionFor(keys: string, available: ActionId[] = []): ActionId | undefined {
  const bound = ACTION_IDS.filter((id) => ACTIONS[id].keys.includes(keys));
  return (
    bound.find((id) => ACTIONS[id].borrowsKey && available.includes(id)) ??
    bound.find((id) => !ACTIONS[id].borrowsKey)
  );
}

export const startsSequence = (chord: string) =>
  ACTION_IDS.some((id) => ACTIONS[id].keys.some((keys) => keys.startsWith(`${chord} `)));

/** What to print on the key caps of an action, one cap for each step of a sequence. */
export function capsOf(id: ActionId) {
  const keys = ACTIONS[id].keysLabel ?? ACTIONS[id].keys[0];
  return (keys?.split(" ") ?? []).map((chord) =>
    chord
      .replace(/\b[a-z]$/, (letter) => letter.toUpperCase())
      .replace("Mod+", IS_MAC ? "⌘ " : "Ctrl ")
      .replace("Alt+", "Alt "),
  );
}
