import type { Log } from "../../api/generated";
import type { Problem } from "../../api/errors";
import { folderName } from "../../text/format";

/** Text crosses to the engine in one message. A file goes by its path, so this does not bind it. */
const MOST_PASTED_BYTES = 64 * 1024 * 1024;

export const nameOf = (log: Log) => (log.kind === "file" ? folderName(log.path) : "Pasted text");

export function refusalOf(log: Log, mostBytes = MOST_PASTED_BYTES): Problem | null {
  if (log.kind === "file" || new Blob([log.text]).size <= mostBytes) return null;
  return {
    message: "The pasted text is over 64 MB.",
    next_step: "Save it as a file, and drop that here.",
  };
}
