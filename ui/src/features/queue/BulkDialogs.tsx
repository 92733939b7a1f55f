import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState, type ReactNode } from "react";

import { problemOf } from "../../api/errors";
import {
  engine,
  type BulkPlan,
  type Defect,
  type DefectSummary,
  type Objection,
} from "../../api/generated";
import { refresh } from "../../api/live";
import { Bullets } from "../../components/Bullets";
import { Dialog } from "../../components/Dialog";
import { FormDialog, SelectField, TextField, type Entered } from "../../components/FormDialog";
import { Loaded } from "../../components/Loaded";
import { Prose } from "../../components/Prose";
import { Status } from "../../components/Status";
import { showToast } from "../../components/toasts";
import { count, splitTestName } from "../../text/format";
import { describeLanding, OBJECTIONS, type State } from "../../text/words";
import { isBeingEdited } from "../editor/sessions";
import { claimantOf, verdictOf } from "../review/standing";
import { lastDecided, type Decided } from "../review/useUndo";
import { unmarkAll } from "./view";

/** No one reads a longer list before confirming it. */
const MOST_REJECTED = 50;
const MOST_LISTED = 200;
const MOST_EXPLAINED = 5;

interface Task {
  title: string;
  note: string;
  /** What an undo would take back. */
  decides?: Decided;
  /** Gives what the user has to know of its outcome. */
  run: (entered: Entered) => Promise<string | undefined>;
}

interface Props {
  defects: DefectSummary[];
  onClose: () => void;
}

export function BulkDismissal({ defects, onClose }: Props) {
  const tasks = defects.map(({ id, title, headline }) => ({
    title: splitTestName(title).name,
    note: headline,
    run: async () => {
      await engine.dismiss(id);
      return undefined;
    },
  }));
  return (
    <Batch verb="Dismiss" done="Dismissed" noun="defect" tasks={tasks} onClose={onClose}>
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
    <Batch verb="Accept" done="Accepted" noun="patch" tasks={tasks} onClose={onClose}>
      <p className="soft">
        Each becomes a commit on its defect's branch, proven again on top of the one before. One
        that needs uncommitted work goes into the working tree.
        {left > 0 && ` ${left} left out.`}
        {left > reasons.length &&
          ` ${left - reasons.length} of them have no patch that waits, or are being edited.`}
      </p>
      <Bullets>{reasons.slice(0, MOST_EXPLAINED)}</Bullets>
    </Batch>
  ) : (
    <Batch verb="Reject" done="Rejected" noun="patch" tasks={tasks} onClose={onClose}>
      {left > 0 && (
        <p className="soft">
          {left} left out: they have no patch that waits, are being edited, or are past the first{" "}
          {MOST_REJECTED}.
        </p>
      )}
      <div className="field-pair">
        <SelectField name="category" label="Category">
          <option value="">None</option>
          {Object.entries(OBJECTIONS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
        <TextField name="reason" label="Reason" autoFocus />
      </div>
    </Batch>
  );
}

function taskFor(
  work: "accept" | "reject",
  { id, title, candidates, repository }: Defect,
): Task | undefined {
  const [best] = candidates;
  if (best?.decision !== null || candidates.some((it) => isBeingEdited(it.id))) return undefined;
  const branch = best.proof?.branch ? ` on ${best.proof.branch}` : "";
  const note = `${splitTestName(title).name} in ${repository.name}${branch}, risk ${best.risk.score?.toFixed(2) ?? "not scored"}, ${best.risk.route}`;
  const claimant = claimantOf(best);
  const claim =
    claimant === null ? "" : `. ${verdictOf(best).word} by ${claimant}, and not yet proven here`;
  const about = { title: best.summary, note: note + claim, decides: { id: best.id, defectId: id } };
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
  verb: string;
  done: string;
  noun: "patch" | "defect";
  tasks: Task[];
  onClose: () => void;
  children: ReactNode;
}

/** One after another. A failure stops only its own task, and closing stops those not yet begun. */
function Batch({ verb, done, noun, tasks, onClose, children }: BatchProps) {
  const [outcomes, setOutcomes] = useState<(State & { why?: string })[]>([]);
  const isOpen = useRef(true);
  // In the order made, which a second try makes another than that of the list.
  const made = useRef<Decided[]>([]);
  useEffect(() => {
    isOpen.current = true;
    return () => void (isOpen.current = false);
  }, []);
  const all =
    noun === "patch" && tasks.length !== 1 ? `${tasks.length} patches` : count(tasks.length, noun);
  const batch = useMutation({
    mutationFn: async (entered: Entered) => {
      const now = [...outcomes];
      for (const [index, { run, decides }] of tasks.entries()) {
        if (!isOpen.current || now[index]?.tone === "good") continue;
        setOutcomes(Object.assign([...now], { [index]: { word: "Working", tone: "busy" } }));
        now[index] = await run(entered).then(
          (why) => ({ word: done, tone: "good" as const, why }),
          (error: unknown) => ({
            word: "Refused",
            tone: "bad" as const,
            why: problemOf(error).message,
          }),
        );
        setOutcomes([...now]);
        if (now[index].tone !== "good") continue;
        made.current = made.current.concat(decides ?? []);
        lastDecided.set(made.current);
      }
      await refresh();
      if (now.filter(({ tone }) => tone === "good").length < tasks.length) return;
      showToast({
        tone: "good",
        title: `${done} ${all}`,
        body: now.flatMap(({ why }) => why ?? []).join(" ") || undefined,
      });
      unmarkAll();
    },
  });
  return (
    <FormDialog
      title={`${verb} ${all}?`}
      submit={verb}
      busy={batch.isPending}
      incomplete={tasks.length === 0}
      focusesSubmit={verb !== "Reject"}
      onSubmit={batch.mutate}
      onClose={onClose}
    >
      {children}
      {tasks.length > 0 && (
        <ul className="card choices batch" tabIndex={0} aria-label="What is selected">
          {tasks.slice(0, MOST_LISTED).map(({ title, note }, index) => (
            <li key={index}>
              <span className="row-line">
                <span className="row-title truncate">
                  <Prose>{title}</Prose>
                </span>
                {outcomes[index] && <Status state={outcomes[index]} />}
              </span>
              <span className="row-note">{outcomes[index]?.why ?? note}</span>
            </li>
          ))}
        </ul>
      )}
    </FormDialog>
  );
}
