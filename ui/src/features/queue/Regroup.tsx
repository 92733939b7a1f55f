import { useMutation, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { forgetUndo, showUndoable } from "../../actions/undo";
import { engine, type Defect, type DefectSummary } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { FormDialog } from "../../components/FormDialog";
import { Status } from "../../components/Status";
import { showToast } from "../../components/toasts";
import { select } from "../../shell/route";
import { count, splitTestName } from "../../text/format";
import { STATUSES } from "../../text/words";
import { isClosed } from "./groups";

const MOST_OFFERED = 200;

/** Merging and splitting, for where Darner grouped failures wrongly. */
export function Regroup({ defect }: { defect: Defect }) {
  const [dialog, setDialog] = useState<"merge" | "split" | null>(null);
  const close = () => setDialog(null);
  const others = (useQuery(queries.summaries).data ?? []).filter(
    (other) =>
      other.id !== defect.id &&
      other.repository.path === defect.repository.path &&
      !isClosed(other),
  );
  const canMerge = !isClosed(defect) && others.length > 0;
  const canSplit = !isClosed(defect) && defect.parts.length > 1;
  useAction("merge", () => setDialog("merge"), canMerge);
  useAction("split", () => setDialog("split"), canSplit);

  return (
    <div className="section-actions">
      {canSplit && (
        <ActionButton action="split" variant="ghost">
          Split…
        </ActionButton>
      )}
      {canMerge && (
        <ActionButton action="merge" variant="ghost">
          Merge…
        </ActionButton>
      )}
      {dialog === "merge" && <MergeDialog defect={defect} others={others} onClose={close} />}
      {dialog === "split" && <SplitDialog defect={defect} onClose={close} />}
    </div>
  );
}

interface DialogProps {
  defect: Defect;
  onClose: () => void;
}

function MergeDialog({ defect, others, onClose }: DialogProps & { others: DefectSummary[] }) {
  const [chosen, setChosen] = useState<string[]>([]);
  const merge = useMutation({
    mutationFn: () => engine.merge([defect.id, ...chosen]),
    onSuccess: async (whole) => {
      const toast = {
        tone: "good",
        title: `Merged ${count(chosen.length + 1, "defect")}`,
      } as const;
      // With more parts than that, a split would not give the same defects back.
      if (whole.parts.length === chosen.length + 1) {
        showUndoable(toast, () => engine.split(whole.id, []).then(() => undefined));
      } else {
        forgetUndo();
        showToast(toast);
      }
      onClose();
      await refresh();
      select("queue", whole.id);
    },
  });

  return (
    <FormDialog
      title={`Merge with ${splitTestName(defect.title).name}`}
      submit="Merge"
      busy={merge.isPending}
      incomplete={chosen.length === 0}
      error={merge.error}
      onSubmit={() => merge.mutate()}
      onClose={onClose}
    >
      <p className="soft">
        Choose the defects that have the same cause. They become one, and a patch is proven anew
        against all of them.
      </p>
      <ul className="card choices">
        {others.slice(0, MOST_OFFERED).map(({ id, title, headline, status }, index) => (
          <Choice key={id} value={id} chosen={chosen} onChange={setChosen} autoFocus={index === 0}>
            <span>
              <span className="row-line">
                <span className="row-title truncate" title={title}>
                  {splitTestName(title).name}
                </span>
                <Status state={STATUSES[status]} />
              </span>
              <span className="row-note truncate">{headline}</span>
            </span>
          </Choice>
        ))}
      </ul>
    </FormDialog>
  );
}

function SplitDialog({ defect, onClose }: DialogProps) {
  const [chosen, setChosen] = useState<number[]>([]);
  const split = useMutation({
    mutationFn: () => engine.split(defect.id, chosen),
    onSuccess: (defects) => {
      showUndoable({ tone: "good", title: `Split into ${count(defects.length, "defect")}` }, () =>
        engine.merge(defects.map(({ id }) => id)).then(() => undefined),
      );
      onClose();
      return refresh();
    },
  });

  return (
    <FormDialog
      title={`Split ${splitTestName(defect.title).name}`}
      submit={chosen.length > 0 ? `Take out ${count(chosen.length, "part")}` : "Split all apart"}
      busy={split.isPending}
      error={split.error}
      onSubmit={() => split.mutate()}
      onClose={onClose}
    >
      <p className="soft">
        Choose the parts to take out. With none chosen, each becomes a defect of its own.
      </p>
      <ul className="card choices">
        {defect.parts.map((title, index) => (
          <Choice
            key={index}
            value={index}
            chosen={chosen}
            onChange={setChosen}
            autoFocus={index === 0}
          >
            <span>
              <span className="row-title truncate" title={title}>
                {splitTestName(title).name}
              </span>
              <span className="row-note truncate">{splitTestName(title).scope}</span>
            </span>
          </Choice>
        ))}
      </ul>
    </FormDialog>
  );
}

interface ChoiceProps<T> {
  value: T;
  chosen: T[];
  onChange: (chosen: T[]) => void;
  autoFocus: boolean;
  children: ReactNode;
}

function Choice<T>({ value, chosen, onChange, autoFocus, children }: ChoiceProps<T>) {
  const isChosen = chosen.includes(value);
  return (
    <li>
      <label className="field check">
        <input
          type="checkbox"
          checked={isChosen}
          autoFocus={autoFocus}
          onChange={() =>
            onChange(isChosen ? chosen.filter((one) => one !== value) : [...chosen, value])
          }
        />
        {children}
      </label>
    </li>
  );
}
