import "./team.css";

import { useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { client } from "../../api/client";
import { problemOf } from "../../api/errors";
import { refresh } from "../../api/live";
import { syncQuery } from "../../api/team";
import { engine, type Exchanged, type SyncChoice, type SyncState } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Fact, Facts } from "../../components/Facts";
import { CheckField, FormDialog, TextField } from "../../components/FormDialog";
import { Loaded } from "../../components/Loaded";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Prose } from "../../components/Prose";
import { Disclosure, Section } from "../../components/Section";
import { Age } from "../../components/Time";
import { showError } from "../../components/toasts";
import { count } from "../../text/format";
import { ReadBundlesDialog, WriteBundleDialog } from "./Bundles";

/** A remote can hold any number of damaged records. */
const MOST_REASONS = 100;

export function TeamSection({ path }: { path: string }) {
  return (
    <Section title="Team">
      <Loaded query={useQuery(syncQuery(path))} loading="Reading how it syncs">
        {(state) => <TeamView key={path} path={path} state={state} />}
      </Loaded>
    </Section>
  );
}

function TeamView({ path, state }: { path: string; state: SyncState }) {
  const { is_enabled, error, waiting, set_aside } = state;
  const [dialog, setDialog] = useState<"sync" | "write" | "read" | null>(null);
  const [result, setResult] = useState<{ title: string; of: Exchanged } | null>(null);
  const close = () => setDialog(null);
  function report(title: string, of: Exchanged) {
    setResult({ title, of });
    close();
  }

  const mutationKey = ["sync", path];
  const sync = useMutation({
    mutationKey,
    mutationFn: () => engine.sync(path),
    onMutate: () => setResult(null),
    onSuccess: async (of) => {
      await refresh();
      setResult({ title: `Sent ${count(of.sent, "record")}, received ${of.received}`, of });
    },
    // The engine keeps the error of an exchange, but not one that came before it.
    onError: async (failure) => {
      await refresh();
      const kept = client.getQueryData(syncQuery(path).queryKey)?.error;
      if (problemOf(failure).message !== kept?.message) showError(failure);
    },
  });
  const isSyncing = useIsMutating({ mutationKey }) > 0;
  const change = useMutation({
    mutationFn: (choice: SyncChoice | null) => engine.switchSync(path, choice),
    onMutate: () => setResult(null),
    onSuccess: refresh,
  });

  useAction("setUpSync", () => {
    change.reset();
    setDialog("sync");
  });
  useAction("syncNow", () => sync.mutate(), is_enabled && !isSyncing);
  useAction("stopSync", () => change.mutate(null, { onError: showError }), is_enabled);
  useAction("writeBundle", () => setDialog("write"));
  useAction("readBundles", () => setDialog("read"));

  return (
    <>
      {is_enabled ? (
        <SyncFacts state={state} />
      ) : (
        <Notice tone="quiet" title="Not shared">
          Nothing is sent to the remote. Sharing gives the team one queue, through git.
        </Notice>
      )}
      {is_enabled && error && <ErrorNotice error={error} />}
      {result && <Result {...result} />}
      {!result && waiting > 0 && <Notice tone="quiet" title={whatWaits(waiting)} />}
      <div className="team-actions">
        {is_enabled && <ActionButton action="syncNow" busy={isSyncing} />}
        <ActionButton action="setUpSync">{is_enabled ? "Change…" : "Share…"}</ActionButton>
        {is_enabled && <ActionButton action="stopSync">Stop sharing</ActionButton>}
        <ActionButton action="writeBundle" />
        <ActionButton action="readBundles" />
      </div>
      {set_aside.length > 0 && (
        <Disclosure title={`${count(set_aside.length, "record")} set aside`}>
          <Reasons of={set_aside} />
        </Disclosure>
      )}
      {dialog === "sync" && (
        <FormDialog
          title={is_enabled ? "Change how it is shared" : "Share with the team?"}
          submit={is_enabled ? "Save" : "Share"}
          busy={change.isPending}
          error={change.error}
          onClose={close}
          onSubmit={(entered) =>
            change.mutate(
              {
                remote: entered("remote"),
                reference: entered("reference"),
                follows_codeowners: entered("codeowners") !== null,
              },
              { onSuccess: close },
            )
          }
        >
          <p>
            This repository's defects, patches, redacted logs, decisions, assignments and comments
            go to its remote, with your git identity and this machine's name. All who can read the
            remote can read them, and stopping does not take them back.
          </p>
          <div className="field-pair">
            <TextField name="remote" label="Remote" initial={state.remote} />
            <TextField name="reference" label="Ref" initial={state.reference} />
          </div>
          <p className="soft">
            <Prose>For a host that allows only branches, give a ref under `refs/heads/`.</Prose>
          </p>
          <CheckField
            name="codeowners"
            label="Assign repaired defects by CODEOWNERS"
            initial={state.follows_codeowners}
          />
        </FormDialog>
      )}
      {dialog === "write" && (
        <WriteBundleDialog
          path={path}
          onDone={(of) => report(`Wrote ${count(of.sent, "record")}`, of)}
          onClose={close}
        />
      )}
      {dialog === "read" && (
        <ReadBundlesDialog
          path={path}
          onDone={(of) => report(`Read ${count(of.received, "new record")}`, of)}
          onClose={close}
        />
      )}
    </>
  );
}

function SyncFacts({ state }: { state: SyncState }) {
  const { remote, reference, follows_codeowners, me, synced_at } = state;
  return (
    <div className="card">
      <Facts>
        <Fact name="Shared with">
          All who can read <code>{remote}</code>, at <code>{reference}</code>
        </Fact>
        <Fact name="Last sync">{synced_at === null ? "Not yet" : <Age of={synced_at} />}</Fact>
        <Fact name="CODEOWNERS">{follows_codeowners ? "Followed" : "Not followed"}</Fact>
        <Fact name="You are">
          {me || <Prose>Unknown. Set `me` under `[team]` in `settings.toml`.</Prose>}
        </Fact>
      </Facts>
    </div>
  );
}

const whatWaits = (records: number) =>
  `Waiting for code that you have not pulled, or for other records: ${count(records, "record")}.`;

function Result({ title, of: { waiting, notes } }: { title: string; of: Exchanged }) {
  const remarks = waiting > 0 ? [whatWaits(waiting), ...notes] : notes;
  return (
    <Notice tone={notes.length > 0 ? "warning" : "good"} title={title}>
      {remarks.length > 0 && <Reasons of={remarks} />}
    </Notice>
  );
}

function Reasons({ of }: { of: string[] }) {
  const more = of.length > MOST_REASONS ? [`And ${of.length - MOST_REASONS} more.`] : [];
  return <Bullets>{[...of.slice(0, MOST_REASONS), ...more]}</Bullets>;
}
