import type { Health } from "../../api/generated";
import type { State } from "../../text/words";

export const isPaused = ({ paused_until }: Health, now: number) =>
  paused_until !== null && paused_until > now;

export function stateOf(health: Health, now: number): State {
  if (isPaused(health, now)) return { word: "Paused", tone: "warning" };
  if (health.failures_in_a_row > 0) return { word: "Failing", tone: "bad" };
  if (health.checked_at === null) return { word: "Not read yet", tone: "waiting" };
  return { word: "Healthy", tone: "good" };
}
