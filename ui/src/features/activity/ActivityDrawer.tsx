import "./activity.css";

import { useQuery } from "@tanstack/react-query";
import { Activity, X } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction, useOverridingAction } from "../../actions/registry";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { RowGroup } from "../../components/Listing";
import { ErrorNotice } from "../../components/Notice";
import { Spinner } from "../../components/Status";
import { JobItem } from "../jobs/JobItem";
import { isOver } from "../jobs/words";
import { drawer, showActivity } from "./drawer";
import { entriesOf } from "./entries";
import { requests } from "./repairs";
import { RunItem } from "./RunItem";

const MOST_ENDED = 30;

export function ActivityButton() {
  const isOpen = drawer.useValue() !== null;
  const running =
    useQuery(queries.runs).data?.filter(({ state }) => state === "running").length ?? 0;
  const jobs = useQuery(queries.jobs).data ?? [];
  const waiting = jobs.filter(({ state }) => state === "queued" || state === "held").length;
  useAction("toggleActivity", () => drawer.set(isOpen ? null : {}));
  return (
    <ActionButton
      action="toggleActivity"
      className="button tab"
      showKeys={false}
      aria-expanded={isOpen}
    >
      {running > 0 ? <Spinner /> : <Activity />}
      Activity
      {running + waiting > 0 && <span className="tab-count">{running + waiting}</span>}
    </ActionButton>
  );
}

/** What runs, what waits for its turn, and what has ended. It lies over any page. */
export function ActivityDrawer() {
  const shown = drawer.useValue();
  return shown && <Drawer unfolded={shown.unfolded} />;
}

function Drawer({ unfolded }: { unfolded: string | undefined }) {
  const [runs, jobs] = [useQuery(queries.runs), useQuery(queries.jobs)];
  const entries = entriesOf(runs.data ?? [], requests.useValue());
  useOverridingAction("clear", () => drawer.set(null));

  const folding = (...ids: (string | undefined)[]) => {
    const isUnfolded = unfolded !== undefined && ids.includes(unfolded);
    return { isUnfolded, onToggle: () => showActivity(isUnfolded ? undefined : ids[0]) };
  };
  const items = [
    ...entries.map((entry) => ({
      id: entry.id,
      group: entry.state.tone === "busy" ? "Running" : "Ended",
      at: entry.startedAt,
      view: <RunItem key={entry.id} entry={entry} {...folding(entry.id, entry.run?.id)} />,
    })),
    ...(jobs.data ?? []).map((job) => ({
      id: job.id,
      group: isOver(job.state) ? "Ended" : job.state === "running" ? "Running" : "Waiting",
      at: job.created_at,
      view: <JobItem key={job.id} job={job} {...folding(job.id)} />,
    })),
  ];
  const among = (group: string) => items.filter((it) => it.group === group);
  const ended = among("Ended")
    .sort((one, other) => other.at - one.at)
    .filter(({ id }, index) => index < MOST_ENDED || id === unfolded);
  const groups = { Running: among("Running"), Waiting: among("Waiting"), Ended: ended };

  return (
    <aside className="drawer" aria-label="Activity">
      <header className="dialog-header">
        <h2>Activity</h2>
        <Button
          variant="icon"
          aria-label="Close Activity"
          title="Close (Esc)"
          onClick={() => drawer.set(null)}
        >
          <X />
        </Button>
      </header>
      <div className="drawer-items">
        {[runs, jobs].map(({ error }, index) => error && <ErrorNotice key={index} error={error} />)}
        {items.length === 0 && (
          <p className="soft">
            Nothing has run yet. Repairs, checks and reviews show here as they happen.
          </p>
        )}
        {Object.entries(groups).map(
          ([title, own]) =>
            own.length > 0 && (
              <RowGroup key={title} title={title}>
                {own.map(({ view }) => view)}
              </RowGroup>
            ),
        )}
      </div>
    </aside>
  );
}
