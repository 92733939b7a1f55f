import type { Candidate, Check, Defect } from "../../api/generated";
import { CLAIMS, VERDICTS } from "../../text/words";
import { isClosed } from "../queue/groups";

/** Whether to offer a decision. The engine has the last word on each one. */
export const isOpen = (defect: Defect, candidate: Candidate) =>
  candidate.decision === null && !isClosed(defect);

/** A check's sentences: each suspicion with its place, each counterexample, or else its one detail. */
export const reasonsOf = ({ name, suspicions, detail }: Check) =>
  suspicions.length > 0
    ? suspicions.map(({ place, message }) => `${place.file}:${place.line}: ${message}`)
    : name === "challenge"
      ? detail.split("\n")
      : [detail];

/** Who proved it on which machine, while this one has not. */
export const claimantOf = ({ proof }: Candidate) => proof?.binding.elsewhere ?? null;

export const verdictOf = (candidate: Candidate) =>
  (claimantOf(candidate) === null ? VERDICTS : CLAIMS)[candidate.verdict];
