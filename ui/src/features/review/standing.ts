import type { Candidate, Check, Defect } from "../../api/generated";

/** Whether to offer a decision. The engine has the last word on each one. */
export const isOpen = (defect: Defect, candidate: Candidate) =>
  candidate.decision === null && defect.status !== "fixed" && defect.status !== "fixed_elsewhere";

/** A check's sentences: each suspicion with its place, or else its one detail. */
export const reasonsOf = ({ suspicions, detail }: Check) =>
  suspicions.length > 0
    ? suspicions.map(({ place, message }) => `${place.file}:${place.line}: ${message}`)
    : [detail];
