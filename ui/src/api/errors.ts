import type { DarnerError } from "./generated";

export type Problem = Pick<DarnerError, "message" | "next_step"> &
  Partial<Pick<DarnerError, "remedy">>;

export function isDarnerError(error: unknown): error is DarnerError {
  return typeof error === "object" && error !== null && "next_step" in error;
}

/** Whatever was thrown, as a cause and a next step. */
export function problemOf(error: unknown): Problem {
  if (isDarnerError(error)) return error;
  return {
    message: error instanceof Error ? error.message : String(error),
    next_step: "Try again. If it happens again, look at the log in Darner's data folder.",
  };
}
