import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Candidate, Defect } from "../../api/generated";
import { Button } from "../../components/Button";
import { Prose } from "../../components/Prose";
import { Status } from "../../components/Status";
import { count } from "../../text/format";
import { DECISIONS } from "../../text/words";
import { CompareDialog } from "./CompareDialog";
import { makerOf, standingOf } from "./standing";

/** Few enough to leave the diff in view. */
const LISTED_AT_FIRST = 3;

interface Props {
  defect: Defect;
  shown: Candidate;
  onChoose: (id: string) => void;
}

export function CandidateList({ defect: { candidates }, shown, onChoose }: Props) {
  const [showAll, setShowAll] = useState(false);
  // A decision moves a patch to the end. It stays in view, so that the list does not seem to lose it.
  const [met, setMet] = useState<string[]>([]);
  if (!met.includes(shown.id)) setMet([...met, shown.id]);
  const listed = candidates.filter(
    ({ id }, index) => showAll || index < LISTED_AT_FIRST || id === shown.id || met.includes(id),
  );

  const [comparing, setComparing] = useState(false);
  useAction("compare", () => setComparing(true), candidates.length > 1);
  useAction("pickCandidate", (key) => {
    const picked = candidates[Number(key) - 1];
    if (picked) onChoose(picked.id);
  });

  return (
    <section className="candidate-list" aria-label="Candidates">
      <ol className="card candidates">
        {listed.map((candidate) => {
          const { id, summary, origin, decision } = candidate;
          return (
            <li key={id}>
              <button type="button" aria-current={id === shown.id} onClick={() => onChoose(id)}>
                {candidates.length > 1 && <kbd>{candidates.indexOf(candidate) + 1}</kbd>}
                <span className="truncate" title={summary}>
                  <Prose>{summary}</Prose>
                </span>
                <span className="maker truncate" title={origin}>
                  {makerOf(candidate)}
                </span>
                {(candidates.length > 1 || decision) && (
                  <Status state={decision ? DECISIONS[decision.decision] : standingOf(candidate)} />
                )}
              </button>
            </li>
          );
        })}
      </ol>
      {candidates.length > 1 && (
        <div className="section-actions">
          {listed.length < candidates.length && (
            <Button variant="ghost" onClick={() => setShowAll(true)}>
              Show {count(candidates.length - listed.length, "more candidate")}
            </Button>
          )}
          <ActionButton action="compare" variant="ghost">
            Compare
          </ActionButton>
        </div>
      )}
      {comparing && (
        <CompareDialog
          candidates={candidates}
          shown={shown}
          onChoose={onChoose}
          onClose={() => setComparing(false)}
        />
      )}
    </section>
  );
}
