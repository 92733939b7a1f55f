import { ScrollText } from "lucide-react";
import { useState } from "react";

import type { Check, TestOutcome } from "../../api/generated";
import { Button } from "../../components/Button";
import { Guidance } from "../../components/Prose";
import { ToneIcon } from "../../components/Status";
import { count, duration, splitTestName } from "../../text/format";
import { FAULTS, GATES, OUTCOMES, TEST_OUTCOMES, type State } from "../../text/words";
import type { LogLink } from "./LogDialog";
import { reasonsOf } from "./standing";

const TESTS_LISTED_AT_FIRST = 4;

interface Props {
  check: Check;
  /** It was run on another machine. */
  isClaim: boolean;
  baselineLog: string | null;
  onOpenLog: (log: LogLink) => void;
}

/** Green is for what this machine saw. */
const asClaimed = (state: State, isClaim: boolean): State =>
  isClaim && state.tone === "good" ? { ...state, tone: "waiting" } : state;

export function GateResult({ check, isClaim, baselineLog, onOpenLog }: Props) {
  const [showAll, setShowAll] = useState(false);
  const { word, tone } = asClaimed(OUTCOMES[check.outcome], isClaim);
  const name = (check.outcome === "failed" || check.outcome === "suspect" ? FAULTS : GATES)[
    check.name
  ];
  const tests = showAll ? check.tests : check.tests.slice(0, TESTS_LISTED_AT_FIRST);
  const stateOf = (outcome: TestOutcome | null) =>
    asClaimed(TEST_OUTCOMES[outcome ?? "absent"], isClaim);
  const opener = (id: string | null, title: string) =>
    id === null ? undefined : () => onOpenLog({ id, title });
  const openBefore = opener(baselineLog, "Log without the patch");
  const openAfter = opener(check.log, `Log with the patch: ${name}, ${duration(check.seconds)}`);

  return (
    <li className="gate" data-gate={check.name}>
      <ToneIcon tone={tone} />
      <div className="gate-heading">
        <h3>{name}</h3>
        {openAfter && (
          <Button variant="ghost" aria-label={`Open the log: ${name}`} onClick={openAfter}>
            <ScrollText /> Log
          </Button>
        )}
        <span className={`status tone-${tone}`}>{word}</span>
      </div>
      {reasonsOf(check).map((reason) => (
        <p key={reason} className="soft">
          <Guidance>{reason}</Guidance>
        </p>
      ))}
      {tests.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>Test</th>
              <th>Before</th>
              <th>After</th>
            </tr>
          </thead>
          <tbody>
            {tests.map(({ test, before, after }) => (
              <tr key={test}>
                <td className="truncate" title={test}>
                  {splitTestName(test).name}
                </td>
                <OutcomeCell state={stateOf(before)} onOpen={openBefore} />
                <OutcomeCell state={stateOf(after)} onOpen={openAfter} />
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {tests.length < check.tests.length && (
        <Button variant="ghost" onClick={() => setShowAll(true)}>
          Show {count(check.tests.length - tests.length, "more test")}
        </Button>
      )}
    </li>
  );
}

function OutcomeCell({ state: { word, tone }, onOpen }: { state: State; onOpen?: () => void }) {
  return (
    <td className={`tone-${tone}`}>
      {onOpen ? (
        <button type="button" title="Open the log" onClick={onOpen}>
          {word}
        </button>
      ) : (
        word
      )}
    </td>
  );
}
