import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";

import { isDarnerError } from "../../../api/errors";
import { engine, type Mined, type MineOptions } from "../../../api/generated";
import { refresh } from "../../../api/live";
import { queries } from "../../../api/queries";
import { Button } from "../../../components/Button";
import {
  CheckField,
  FormDialog,
  NumberField,
  numberOf,
  TextField,
} from "../../../components/FormDialog";
import { ErrorNotice, Notice } from "../../../components/Notice";
import { createStore } from "../../../store";
import { count, folderName } from "../../../text/format";
import { showActivity } from "../../activity/drawer";
import { RepositoryField } from "../../repositories/RepositoryField";

type Mining =
  | { state: "pending"; path: string; since: number }
  | { state: "done"; mined: Mined }
  | { state: "failed"; error: unknown };

/** Proofs can take an hour, so it outlives the dialog and the page. */
const mining = createStore<Mining | null>(null);

export const useIsMining = () => mining.useValue()?.state === "pending";

async function mine(path: string, options: MineOptions) {
  mining.set({ state: "pending", path, since: Date.now() });
  const outcome = await engine.mine(path, options).then(
    (mined): Mining => ({ state: "done", mined }),
    (error: unknown): Mining => ({ state: "failed", error }),
  );
  await refresh();
  mining.set(outcome);
}

export function MineDialog({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog
      title="Mine history"
      submit="Mine"
      onClose={onClose}
      onSubmit={(entered) => {
        onClose();
        void mine(entered("repository") ?? "", {
          since: entered("since"),
          limit: numberOf(entered("limit")),
          skip_proofs: entered("skipProofs") !== null,
        });
      }}
    >
      <p className="soft">
        Finds the commits that fix a bug. Where one brings a test, the sandbox proves that it fails
        before and passes after. Only proven ones can be run.
      </p>
      <RepositoryField />
      <div className="field-pair">
        <TextField name="since" label="From this day" example="yyyy-mm-dd" autoFocus />
        <NumberField name="limit" label="Stop at so many fixes" placeholder="No limit" />
      </div>
      <CheckField name="skipProofs" label="Leave out the proofs, which take the time" />
    </FormDialog>
  );
}

export function MiningNotice() {
  const now = mining.useValue();
  return (
    now && (
      <div className="evaluation-notice">
        {now.state === "pending" ? <Progress {...now} /> : <Outcome of={now} />}
      </div>
    )
  );
}

function Progress({ path, since }: { path: string; since: number }) {
  const run = useQuery(queries.runs).data?.find(
    (it) => it.state === "running" && it.repository_path === path && it.started_at >= since,
  );
  return (
    <Notice
      tone="busy"
      title={`Mining ${folderName(path)}`}
      action={run && <Button onClick={() => showActivity(run.id)}>Watch or cancel</Button>}
    >
      {run?.events.at(-1)?.message ?? "Reading the history"}
    </Notice>
  );
}

function Outcome({ of }: { of: Exclude<Mining, { state: "pending" }> }) {
  const dismiss = (
    <Button variant="icon" name="dismiss" aria-label="Dismiss" onClick={() => mining.set(null)}>
      <X />
    </Button>
  );
  if (of.state === "failed") {
    return isDarnerError(of.error) && of.error.code === "cancelled" ? (
      <Notice tone="quiet" title="Mining was cancelled" action={dismiss}>
        What it found and proved stays. Mine again to go on.
      </Notice>
    ) : (
      <ErrorNotice error={of.error} action={dismiss} />
    );
  }
  const { cases, commits, dropped } = of.mined;
  const proven = cases.filter((it) => it.is_proven).length;
  const reasons = Object.entries(dropped).map(([why, amount]) => `${why} (${amount})`);
  return (
    <Notice
      tone={cases.length > 0 ? "good" : "quiet"}
      title={`Found ${count(cases.length, "case")} in ${count(commits, "commit")}, ${proven} proven by a test`}
      action={dismiss}
    >
      {reasons.length > 0 && `Dropped: ${reasons.join(", ")}.`}
    </Notice>
  );
}
