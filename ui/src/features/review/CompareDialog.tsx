import { useState } from "react";

import type { Candidate } from "../../api/generated";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { SelectField } from "../../components/FormDialog";
import { Prose } from "../../components/Prose";
import { Status } from "../../components/Status";
import { RISK_LEVELS } from "../../text/words";
import { Files } from "../diff/DiffView";
import { MeritView } from "./MeritView";
import { makerOf, standingOf } from "./standing";

interface Props {
  candidates: Candidate[];
  shown: Candidate;
  onChoose: (id: string) => void;
  onClose: () => void;
}

export function CompareDialog({ candidates, shown, onChoose, onClose }: Props) {
  const rival = candidates.find(({ id }) => id !== shown.id) ?? shown;
  function choose(id: string) {
    onChoose(id);
    onClose();
  }
  return (
    <Dialog title="Compare candidates" kind="wide" onClose={onClose}>
      <div className="compare">
        <Column side="Left" candidates={candidates} first={shown} onChoose={choose} />
        <Column side="Right" candidates={candidates} first={rival} onChoose={choose} />
      </div>
    </Dialog>
  );
}

function Column({
  side,
  candidates,
  first,
  onChoose,
}: Pick<Props, "candidates" | "onChoose"> & { side: string; first: Candidate }) {
  const [id, setId] = useState(first.id);
  const candidate = candidates.find((it) => it.id === id) ?? first;
  const { verdict, risk, merit, detail } = candidate;
  return (
    <section aria-label={side}>
      <div className="field-row">
        <SelectField
          label=""
          aria-label={`${side} candidate`}
          value={id}
          onChange={({ target }) => setId(target.value)}
        >
          {candidates.map(({ id, summary }, index) => (
            <option key={id} value={id}>
              {index + 1}. {summary.replaceAll("`", "")}
            </option>
          ))}
        </SelectField>
        <Button name={side} onClick={() => onChoose(id)}>
          Review this
        </Button>
      </div>
      <p className="details">
        <Status state={standingOf(candidate)} />
        <span>{makerOf(candidate)}</span>
        {risk.level && <span>{RISK_LEVELS[risk.level].word}</span>}
      </p>
      <Files key={id} candidate={candidate} />
      {merit.behaviour && (
        <p className="mono">
          {merit.behaviour.input} {merit.behaviour.result}
        </p>
      )}
      {verdict !== "verified" && (
        <p className="soft">
          <Prose>{detail}</Prose>
        </p>
      )}
      <MeritView merit={merit} />
    </section>
  );
}
