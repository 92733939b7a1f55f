import { useMutation, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";

import { engine, type PickRecord, type Trust } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { FormDialog } from "../../components/FormDialog";
import { Loaded } from "../../components/Loaded";
import { Notice } from "../../components/Notice";
import { RateView } from "../../components/RateView";
import { Table } from "../../components/Table";
import { Disclosure, Section } from "../../components/Section";
import { showError } from "../../components/toasts";
import { ADVICE } from "../../text/words";
import { Lead } from "../insights/Lead";

const HEADINGS = ["Would be merged", "Reverted", "People accepted and kept", "Went wrong"];

/** Each leads to the picks below `threshold` that it counts. */
function cells(path: string, threshold: number, record: PickRecord, group?: string): ReactNode[] {
  const cell = (
    name: string,
    amount: number,
    fates: string[] | null,
    shown: ReactNode = amount,
  ) => (
    <Lead
      label={`${name}, below ${threshold}`}
      disabled={amount === 0}
      find={async () => {
        const { picks } = await engine.trust(path, threshold);
        return picks
          .filter((it) => (!group || it.class === group) && (!fates || fates.includes(it.fate)))
          .map((it) => it.defect_id);
      }}
    >
      {shown}
    </Lead>
  );
  const { picked, reverted, agreement, bad_merges } = record;
  return [
    cell("Picked", picked, null),
    cell("Reverted picks", reverted, ["reverted"]),
    cell("Accepted and kept", agreement.count, ["accepted"], <RateView of={agreement} />),
    cell(
      "Picks that went wrong",
      bad_merges.count,
      ["reverted", "raised an alarm"],
      <RateView of={bad_merges} />,
    ),
  ];
}

interface Props {
  path: string;
}

export function AutoMerge(props: Props) {
  return (
    <Section title="Auto-merge">
      <Loaded query={useQuery(queries.trust(props.path))} loading="Reading its record">
        {(trust) => <TrustView {...props} trust={trust} />}
      </Loaded>
    </Section>
  );
}

function TrustView({ path, trust }: Props & { trust: Trust }) {
  const { advice, branch, suspended, threshold, classes, previews } = trust;
  const [asking, setAsking] = useState(false);
  const change = useMutation({
    mutationFn: () => engine.switchAutoMerge(path, { kind: "off" }),
    onError: showError,
    onSuccess: refresh,
  });
  const switchOn = (
    <Button name="autoMergeOn" onClick={() => setAsking(true)}>
      Switch on…
    </Button>
  );
  const switchOff = (
    <Button name="autoMergeOff" onClick={() => change.mutate()}>
      Switch off
    </Button>
  );
  return (
    <>
      {branch === null ? (
        <Notice tone="quiet" title="Off" action={switchOn}>
          Darner records what it would have merged, and how you then decide.
        </Notice>
      ) : suspended === null ? (
        <Notice
          tone={advice.kind === "not_recommended" ? "warning" : "good"}
          title={`On, for ${branch}`}
          action={switchOff}
        >{`Patches with a risk score below ${threshold} are committed without a review. ${advice.reason}`}</Notice>
      ) : (
        <Notice tone="warning" title="Suspended" action={switchOn}>
          {suspended}
        </Notice>
      )}
      {classes.length > 0 && (
        <Table
          headings={[`Risk below ${threshold}`, ...HEADINGS]}
          rows={classes.map((it) => [it.class, ...cells(path, threshold, it.record, it.class)])}
        />
      )}
      {previews.some(({ record }) => record.picked > 0) && (
        <Disclosure title="At other thresholds">
          <Table
            headings={["Threshold", ...HEADINGS]}
            rows={previews.map((it) => [
              String(it.threshold),
              ...cells(path, it.threshold, it.record),
            ])}
          />
        </Disclosure>
      )}
      {asking && <SwitchOnDialog path={path} trust={trust} onClose={() => setAsking(false)} />}
    </>
  );
}

function SwitchOnDialog({
  path,
  trust,
  onClose,
}: {
  path: string;
  trust: Trust;
  onClose: () => void;
}) {
  const [typed, setTyped] = useState("");
  const score = Number(typed.replace(",", "."));
  // The engine refuses what is not a score, and null means "as it is".
  const threshold = typed.trim() === "" ? null : Number.isFinite(score) ? score : -1;
  const other = useQuery({
    queryKey: ["trust", path, threshold],
    queryFn: () => engine.trust(path, threshold),
    enabled: threshold !== null,
  });
  const advice = (threshold === null ? trust : other.data)?.advice;
  const isAdvised = advice?.kind === "recommended";
  const change = useMutation({
    mutationFn: () => engine.switchAutoMerge(path, { kind: "on", threshold }),
    onSuccess: () => refresh().then(onClose),
  });
  return (
    <FormDialog
      title="Switch auto-merge on?"
      submit={isAdvised ? "Switch on" : "Switch on anyway"}
      busy={change.isPending}
      error={change.error}
      onClose={onClose}
      onSubmit={() => change.mutate()}
    >
      <p>
        A verified patch of low risk is then committed to the branch that is checked out now, with
        nobody reading it. Nothing is pushed. One bad merge suspends this.
      </p>
      <label className="field">
        Merge below a risk score of
        <input
          name="threshold"
          className="mono"
          placeholder={String(trust.threshold)}
          autoComplete="off"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </label>
      {advice && (
        <Notice tone={isAdvised ? "good" : "warning"} title={ADVICE[advice.kind].word}>
          {advice.reason}
        </Notice>
      )}
    </FormDialog>
  );
}
