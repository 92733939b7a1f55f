import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import {
  engine,
  type BulkPlan,
  type Defect,
  type DefectSummary,
  type Objection,
} from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Dialog } from "../../components/Dialog";
import { FormDialog, SelectField, TextField, type Entered } from "../../components/FormDialog";
import { Loaded } from "../../components/Loaded";
import { Notice } from "../../components/Notice";
import { Prose } from "../../components/Prose";
import { count, splitTestName } from "../../text/format";
import { describeLanding, OBJECTIONS, RISK_LEVELS } from "../../text/words";
import { isBeingEdited } from "../editor/sessions";
import { claimantOf } from "../review/standing";
import { isBatchRunning, runBatch, type Task } from "./batch";

/** No one reads a longer list before confirming it. */
const MOST_REJECTED = 50;
const MOST_LISTED = 200;
const MOST_EXPLAINED = 5;

const WORDS = {
  Accept: { doing: "Accepting", done: "Accepted" },
  Reject: { doing: "Rejecting", done: "Rejected" },
  Dismiss: { doing: "Dismissing", done: "Dismissed" },
};

interface Planned extends Omit<Task, "run"> {
  note: string;
  run: (entered: Entered) => Promise<string | undefined>;
}

interface Props {
  defects: DefectSummary[];
  onClose: () => void;
}

export function BulkDismissal({ defects, onClose }: Props) {
  const tasks = defects.map(({ id, title, headline }) => ({
    title: splitTestName(title).name,
    defectId: id,
    note: headline,
    undo: () => engine.reopen(id),
    run: async () => {
      await engine.dismiss(id);
      return undefined;
    },
  }));
  return (
    <Batch verb="Dismiss" tasks={tasks} onClose={onClose}>
      <p className="soft">Each can be reopened from the end of the queue.</p>
    </Batch>
  );
}

/** For the first candidate of each, as it stood when the dialog opened. */
export function BulkDecision({ work, defects, onClose }: Props & { work: "accept" | "reject" }) {
  const ids = defects.filter(({ status }) => status === "needs_review").map(({ id }) => id);
  const query = useQuery({
    queryKey: ["bulk", work, ids],
    queryFn: async (): Promise<BulkPlan> =>
      work === "accept"
        ? engine.planBulkAccept(ids)
        : {
            taken: await Promise.all(ids.slice(0, MOST_REJECTED).map(engine.defect)),
            left_out: [],
          },
    staleTime: Infinity,
    gcTime: 0,
  });
  if (!query.data) {
    return (
      <Dialog title="The selected patches" onClose={onClose}>
        <Loaded query={query} loading="Reading them">
          {() => null}
        </Loaded>
      </Dialog>
    );
  }
  const tasks = query.data.taken.flatMap((defect) => taskFor(work, defect) ?? []);
  const left = defects.length - tasks.length;
  const reasons = query.data.left_out.map(
    ({ title, reason }) => `${splitTestName(title).name}: ${reason}`,
  );
  return work === "accept" ? (
    <Batch verb="Accept" tasks={tasks} onClose={onClose}>
      <p className="soft">
        Each becomes a commit on its defect's branch, proven again on top of the one before. One
        that needs uncommitted work goes into the working tree. You can go on working meanwhile.
        {left > 0 && ` ${left} left out.`}
        {left > reasons.length &&
          ` ${left - reasons.length} of them have no patch that waits, or are being edited.`}
      </p>
      <Bullets>{reasons.slice(0, MOST_EXPLAINED)}</Bullets>
    </Batch>
  ) : (
    <Batch verb="Reject" tasks={tasks} onClose={onClose}>
      {left > 0 && (
        <p className="soft">
          {left} left out: they have no patch that waits, are being edited, or are past the first{" "}
          {MOST_REJECTED}.
        </p>
      )}
      <div className="field-pair">
        <SelectField name="category" label="Reason">
          <option value="">None</option>
          {Object.entries(OBJECTIONS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
        <TextField name="reason" label="Details" autoFocus />
      </div>
    </Batch>
  );
}

function taskFor(
  work: "accept" | "reject",
  { id, title, candidates, repository }: Defect,
): Planned | undefined {
  const [best] = candidates;
  if (best?.decision !== null || candidates.some((it) => isBeingEdited(it.id))) return undefined;
  const branch = best.proof?.branch ? ` on ${best.proof.branch}` : "";
  const risk = best.risk.level ? ` ${RISK_LEVELS[best.risk.level].word}.` : "";
  const claimant = claimantOf(best);
  const claim = claimant === null ? "" : ` It was proven by ${claimant}, and not yet here.`;
  const about = {
    defectId: id,
    title: best.summary,
    note: `${splitTestName(title).name} in ${repository.name}${branch}.${risk}${claim}`,
    undo: () => engine.undo(best.id),
  };
  if (work === "reject")
    return {
      ...about,
      run: async (entered) => {
        await engine.reject(
          best.id,
          entered("category") as Objection | null,
          entered("reason") ?? "",
        );
        return undefined;
      },
    };
  const run = async () => {
    const { landing } = await engine.acceptInBulk(best.id);
    return landing?.kind === "working_tree"
      ? `${best.summary}: ${describeLanding(landing)}`
      : undefined;
  };
  return { ...about, run };
}

interface BatchProps {
  verb: keyof typeof WORDS;
  tasks: Planned[];
  onClose: () => void;
  children: ReactNode;
}

function Batch({ verb, tasks, onClose, children }: BatchProps) {
  const isWaiting = isBatchRunning.useValue();
  const amount = (number: number) =>
    verb === "Dismiss"
      ? count(number, "defect")
      : `${number} ${number === 1 ? "patch" : "patches"}`;
  return (
    <FormDialog
      title={`${verb} ${amount(tasks.length)}?`}
      submit={verb}
      incomplete={tasks.length === 0 || isWaiting}
      focusesSubmit={verb !== "Reject"}
      onSubmit={(entered) => {
        onClose();
        void runBatch(
          tasks.map((task) => ({ ...task, run: () => task.run(entered) })),
          { ...WORDS[verb], amount },
        );
      }}
      onClose={onClose}
    >
      {isWaiting && <Notice tone="busy" title="Waiting for your last bulk action to end" />}
      {children}
      {tasks.length > 0 && (
        <ul className="card choices batch" tabIndex={0} aria-label="What is selected">
          {tasks.slice(0, MOST_LISTED).map(({ title, note }, index) => (
            <li key={index}>
              <p className="row-title truncate">
                <Prose>{title}</Prose>
              </p>
              <span className="row-note">{note}</span>
            </li>
          ))}
        </ul>
      )}
    </FormDialog>
  );
}
