import { useMemo, useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Candidate, Defect } from "../../api/generated";
import { Button } from "../../components/Button";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { Status } from "../../components/Status";
import { count, folderName } from "../../text/format";
import { DECISIONS, LEVELS } from "../../text/words";
import { filesOf } from "../diff/parse";
import { CompareDialog } from "./CompareDialog";
import { verdictOf } from "./standing";

/** Few enough to leave the diff in view. */
const LISTED_AT_FIRST = 3;

interface Props {
  defect: Defect;
  shown: Candidate;
  onChoose: (id: string) => void;
}

export function CandidateList({ defect: { candidates, search, status }, shown, onChoose }: Props) {
  const [showAll, setShowAll] = useState(false);
  const listed = showAll
    ? candidates
    : candidates.slice(0, Math.max(LISTED_AT_FIRST, candidates.indexOf(shown) + 1));

  const [comparing, setComparing] = useState(false);
  useAction("compare", () => setComparing(true), candidates.length > 1);
  useAction("pickCandidate", (key) => {
    const picked = candidates[Number(key) - 1];
    if (picked) onChoose(picked.id);
  });

  return (
    <Section
      title="Candidates"
      aside={
        <div className="section-actions">
          {search.tried > 0 && (
            <span className="details tried">{search.tried.toLocaleString("en")} tried</span>
          )}
          {candidates.length > 1 && (
            <ActionButton action="compare" variant="ghost">
              Compare
            </ActionButton>
          )}
        </div>
      }
    >
      <ol className="card candidates">
        {listed.map((candidate, index) => {
          const { id, summary, detail, diff, decision, merit } = candidate;
          return (
            <li key={id}>
              <button type="button" aria-current={id === shown.id} onClick={() => onChoose(id)}>
                <kbd>{index + 1}</kbd>
                <span className="truncate" title={summary}>
                  <Prose>{summary}</Prose>
                </span>
                {candidates.some((other) => other.id !== id && other.summary === summary) && (
                  <Extent diff={diff} />
                )}
                {merit.copies > 0 && (
                  <span className="details" title="Candidates that are alike">
                    ×{merit.copies + 1}
                  </span>
                )}
                {candidate.verdict === "verified" && (
                  <span className="details">{LEVELS[candidate.confidence.level].word}</span>
                )}
                <Status state={decision ? DECISIONS[decision.decision] : verdictOf(candidate)} />
              </button>
              {status === "no_fix" && !decision && (
                <p className="row-note why">
                  <Prose>{detail}</Prose>
                </p>
              )}
            </li>
          );
        })}
      </ol>
      {listed.length < candidates.length && (
        <Button variant="ghost" onClick={() => setShowAll(true)}>
          Show {count(candidates.length - listed.length, "more candidate")}
        </Button>
      )}
      {comparing && (
        <CompareDialog
          candidates={candidates}
          shown={shown}
          onChoose={onChoose}
          onClose={() => setComparing(false)}
        />
      )}
    </Section>
  );
}

/** Tells apart candidates with one summary, as patches that people bring have. */
function Extent({ diff }: Pick<Candidate, "diff">) {
  const files = useMemo(() => filesOf(diff) ?? [], [diff]);
  const [first] = files;
  if (!first) return null;
  const total = (kind: "added" | "removed") => files.reduce((sum, file) => sum + file[kind], 0);
  return (
    <span className="details extent">
      <span className="truncate">
        {files.length > 1 ? count(files.length, "file") : folderName(first.path)}
      </span>
      +{total("added")} −{total("removed")}
    </span>
  );
}
