import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine, type Feed, type Health, type Source } from "../../api/generated";
import { refresh } from "../../api/live";
import { Fact, Facts } from "../../components/Facts";
import { FormDialog } from "../../components/FormDialog";
import { ItemHeader } from "../../components/Listing";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { Age, useNow } from "../../components/Time";
import { showToast } from "../../components/toasts";
import { dateAndTime } from "../../text/format";
import { isPaused } from "./health";
import { HealthStatus } from "./HealthStatus";

export function SourceView({ source }: { source: Source }) {
  const { name, repository, feed, health } = source;
  const [disconnecting, setDisconnecting] = useState(false);
  useAction("disconnectSource", () => setDisconnecting(true));

  return (
    <>
      <ItemHeader
        title={name}
        details={
          <>
            <HealthStatus health={health} />
            <span>{repository.name}</span>
          </>
        }
      >
        <ActionButton action="disconnectSource">Disconnect…</ActionButton>
      </ItemHeader>
      <div className="item-body narrow">
        <HealthView health={health} />
        <Section title="Connection">
          <div className="card">
            <Facts>
              <Fact name="Repository">
                <code>{repository.path}</code>
              </Fact>
              <FeedFacts feed={feed} />
            </Facts>
          </div>
        </Section>
      </div>
      {disconnecting && (
        <DisconnectDialog source={source} onClose={() => setDisconnecting(false)} />
      )}
    </>
  );
}

function HealthView({ health }: { health: Health }) {
  const { checked_at, failures_in_a_row, last_error, last_error_at, paused_until, latest } = health;
  const now = useNow(30_000);
  const isFailing = failures_in_a_row > 0;
  return (
    <>
      {isFailing && last_error && <ErrorNotice error={last_error} />}
      {paused_until !== null && isPaused(health, now) && (
        <Notice tone="warning" title={`Paused until ${dateAndTime(paused_until)}`}>
          Darner reads it again then.
        </Notice>
      )}
      <Section title="Health">
        <div className="card">
          <Facts>
            <Fact name="Latest">
              <Prose>{latest ?? "Nothing has arrived yet."}</Prose>
            </Fact>
            <Fact name="Last read">{checked_at === null ? "Never" : <Age of={checked_at} />}</Fact>
            {isFailing && <Fact name="Failed reads">{failures_in_a_row} in a row</Fact>}
            {!isFailing && last_error && (
              <Fact name="Last error">
                <Prose>{last_error.message}</Prose>
                {last_error_at !== null && (
                  <p className="row-note">
                    <Age of={last_error_at} />; it has worked since
                  </p>
                )}
              </Fact>
            )}
          </Facts>
        </div>
      </Section>
    </>
  );
}

function FeedFacts({ feed }: { feed: Feed }) {
  switch (feed.kind) {
    case "commits":
      return (
        <Fact name="Checked on">
          {feed.on_save
            ? "Each commit, change of branch and save"
            : "Each commit and change of branch"}
        </Fact>
      );
    case "logs":
      return (
        <Fact name="Logs">
          <code>{feed.path}</code>
        </Fact>
      );
    case "hosted":
      return (
        <>
          <Fact name="Project">{feed.project}</Fact>
          <Fact name="API">
            <code>{feed.url}</code>
          </Fact>
          <Fact name="Token">
            From <code>{feed.token_variable}</code>, or else the system keychain
          </Fact>
        </>
      );
  }
}

function DisconnectDialog({ source, onClose }: { source: Source; onClose: () => void }) {
  const disconnect = useMutation({
    mutationFn: () => engine.disconnect(source.id),
    onSuccess: ({ name }) => {
      showToast({ tone: "quiet", title: `Disconnected: ${name}` });
      return refresh();
    },
  });
  return (
    <FormDialog
      title="Disconnect this source?"
      submit="Disconnect"
      busy={disconnect.isPending}
      error={disconnect.error}
      onSubmit={() => disconnect.mutate()}
      onClose={onClose}
    >
      <p>{source.name}</p>
      <p className="soft">
        Nothing more arrives from it. The defects that it brought stay in the queue.
        {source.feed.kind === "hosted" &&
          " Its token leaves the keychain, unless another source uses the same server."}
      </p>
    </FormDialog>
  );
}
