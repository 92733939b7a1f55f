import type { Candidate, Check, Defect } from "../../api/generated";
import { CLAIMS, LEVELS, VERDICTS, type State } from "../../text/words";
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

/** The confidence of a patch that was verified here, and otherwise its verdict. */
export function standingOf(candidate: Candidate): State {
  const { verdict, confidence, proof } = candidate;
  if (claimantOf(candidate) !== null) return CLAIMS[verdict];
  if (proof?.challenge?.counterexamples[0]) return { word: "Probably wrong", tone: "bad" };
  return verdict === "verified" ? LEVELS[confidence.level] : VERDICTS[verdict];
}

/** Who or what made it. */
export function makerOf({ source, origin, merit }: Candidate) {
  const model = origin.replace(/ with \S+@.*/, "");
  switch (source) {
    case "template":
      return origin.startsWith("revert") ? "Git history" : "Template";
    case "tool":
      return `Analyser: ${origin}`;
    case "model":
      return `Model: ${model}`;
    case "agent":
      return `Agent: ${model}`;
    case "external":
      return merit.edited_by === null ? `From ${origin}` : merit.edited_by.replace(/ <.*/, "");
  }
}
