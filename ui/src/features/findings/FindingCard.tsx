import { useQuery } from "@tanstack/react-query";
import { Check, Wrench, X } from "lucide-react";
import { use, useState } from "react";

import { Keys } from "../../actions/Keys";
import type { ActionId } from "../../actions/list";
import { useAction } from "../../actions/registry";
import { queries } from "../../api/queries";
import { engine, type Finding, type Mark } from "../../api/generated";
import { Button, type ButtonProps } from "../../components/Button";
import { ErrorNotice } from "../../components/Notice";
import { Disclosure } from "../../components/Section";
import { Status } from "../../components/Status";
import { goTo } from "../../shell/route";
import { place } from "../../text/format";
import { STATUSES } from "../../text/words";
import { PlainDiff } from "../diff/PlainDiff";
import { useChange } from "../evaluation/useChange";
import { LogDialog } from "../review/LogDialog";
import { FindingText } from "./FindingText";
import { Selection } from "./selection";

/** A finding on the diff, with what can be done about it. */
export function FindingCard({ finding, quotes }: { finding: Finding; quotes: boolean }) {
  const { id, file, line, mark, log, test, defect_id } = finding;
  const selection = use(Selection);
  const [showsLog, setShowsLog] = useState(false);
  const marking = useChange((to: Mark | null) => engine.markFinding(id, to));
  const repair = useChange(() => engine.repairFinding(id));
  const toggle = (to: Mark) => marking.mutate(mark === to ? null : to);
  const error = marking.error ?? repair.error;

  return (
    <div
      className="finding"
      role="group"
      aria-label={`Finding at ${place(file, line)}`}
      aria-current={selection.id === id}
      data-mark={mark}
      onClick={() => selection.select(id)}
    >
      <FindingText finding={finding} quotes={quotes} />
      {test && (
        <Disclosure title="The test that a model wrote">
          <PlainDiff diff={test} absent="" />
        </Disclosure>
      )}
      {error && <ErrorNotice error={error} />}
      <footer>
        {finding.source === "person" ? (
          <Act on={id} action="removeFinding" run={() => marking.mutate(null)}>
            Remove
          </Act>
        ) : (
          <>
            <Act
              on={id}
              action="markRight"
              aria-pressed={mark === "right"}
              run={() => toggle("right")}
            >
              <Check aria-hidden /> {mark === "right" ? "Marked right" : "Right"}
            </Act>
            <Act
              on={id}
              action="markWrong"
              aria-pressed={mark === "wrong"}
              run={() => toggle("wrong")}
            >
              <X aria-hidden /> {mark === "wrong" ? "Marked wrong" : "Wrong"}
            </Act>
          </>
        )}
        {log && (
          <Act on={id} action="showFindingLog" variant="ghost" run={() => setShowsLog(true)}>
            Log
          </Act>
        )}
        <span className="spacer" />
        {defect_id ? (
          <>
            <DefectStatus id={defect_id} />
            <Act on={id} action="showDefect" run={() => goTo("queue", defect_id)}>
              Go to its defect
            </Act>
          </>
        ) : (
          <Act
            on={id}
            action="repairFinding"
            busy={repair.isPending}
            run={() => repair.mutate(undefined)}
          >
            {!repair.isPending && <Wrench aria-hidden />} Send to repair
          </Act>
        )}
      </footer>
      {showsLog && log && (
        <LogDialog
          log={{ id: log, title: `What was run for ${place(file, line)}` }}
          onClose={() => setShowsLog(false)}
        />
      )}
    </div>
  );
}

interface ActProps extends ButtonProps {
  /** The finding's id. */
  on: string;
  action: ActionId;
  run: () => void;
}

/** Every finding has the button, and the selected one has the key. */
function Act({ on, action, run, children, ...button }: ActProps) {
  const { id, show } = use(Selection);
  useAction(
    action,
    () => {
      show(on);
      run();
    },
    id === on && !button.busy,
  );
  return (
    <Button data-action={action} onClick={run} {...button}>
      {children}
      <span aria-hidden>
        <Keys action={action} />
      </span>
    </Button>
  );
}

function DefectStatus({ id }: { id: string }) {
  const defect = useQuery(queries.summaries).data?.find((it) => it.id === id);
  return defect && <Status state={STATUSES[defect.status]} />;
}
