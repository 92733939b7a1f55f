import type { Candidate, Defect } from "../../api/generated";

/** Whether to offer a decision. The engine has the last word on each one. */
export const isOpen = (defect: Defect, candidate: Candidate) =>
  candidate.decision === null && defect.status !== "fixed" && defect.status !== "fixed_elsewhere";
