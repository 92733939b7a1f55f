import "./queue.css";

import { useQuery } from "@tanstack/react-query";
import { Inbox, SearchX } from "lucide-react";
import { useEffect, useMemo, useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { client } from "../../api/client";
import { queries } from "../../api/queries";
import type { DefectSummary } from "../../api/generated";
import { CrashBoundary } from "../../components/CrashBoundary";
import { Empty } from "../../components/Empty";
import { Listing } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { useNow } from "../../components/Time";
import { route, select, useSelection } from "../../shell/route";
import { requests } from "../activity/repairs";
import { RunningNotice } from "../activity/RunningNotice";
import { Review } from "../review/Review";
import { BulkBar } from "./BulkBar";
import { countOwn, groupsOf, nextWaiting } from "./groups";
import { QueueFilters } from "./QueueFilters";
import { QueueRows } from "./QueueRows";
import { markRead } from "./unread";
import {
  filter,
  isNarrowed,
  marks,
  matcher,
  NO_FILTER,
  order,
  toggleMark,
  unmarkAll,
} from "./view";

/** How soon the end of a snooze shows. */
const MINUTE = 60_000;

export function QueuePage() {
  return (
    <Loaded query={useQuery(queries.summaries)} loading="Reading the queue">
      {(defects) => (defects.length > 0 ? <Queue all={defects} /> : <EmptyQueue />)}
    </Loaded>
  );
}

const choose = (id: string) => select("queue", id);

function Queue({ all }: { all: DefectSummary[] }) {
  const [narrowing, marked, now] = [filter.useValue(), marks.useValue(), useNow(MINUTE)];
  const chosen = route.useValue().queue;
  const sorting = order.useValue();
  const matching = useMemo(
    () => new Set(all.filter(matcher(narrowing)).map(({ id }) => id)),
    [all, narrowing],
  );
  // What is being read stays listed, even when it no longer matches.
  const kept = chosen !== undefined && !matching.has(chosen) ? chosen : undefined;
  const defects = useMemo(
    () => all.filter(({ id }) => matching.has(id) || id === kept),
    [all, matching, kept],
  );
  const groups = useMemo(() => groupsOf(defects, sorting, now), [defects, sorting, now]);
  const ids = useMemo(() => groups.flatMap((group) => group.defects.map(({ id }) => id)), [groups]);
  const selected = useSelection("queue", ids);
  const bulk = useMemo(() => all.filter(({ id }) => marked.has(id)), [all, marked]);

  // The rows as they stood when it was selected, since deciding on a defect can move its row.
  const [met, setMet] = useState({ selected, narrowing, ids });
  if (met.selected !== selected || met.narrowing !== narrowing)
    setMet({ selected, narrowing, ids });

  const shown = all.find(({ id }) => id === selected);
  useEffect(() => {
    if (shown) markRead(shown, all);
  }, [shown, all]);

  const following = selected === undefined ? undefined : ids[ids.indexOf(selected) + 1];
  useEffect(() => {
    // A failure shows when the defect is opened.
    if (following !== undefined) client.query(queries.defect(following)).catch(() => undefined);
  }, [following]);

  useAction("mark", () => selected && toggleMark(selected), selected !== undefined);
  useAction("markAll", () => marks.set(new Set(ids)));
  useAction(
    "clear",
    () => (marked.size > 0 ? unmarkAll() : filter.set(NO_FILTER)),
    marked.size > 0 || isNarrowed(narrowing),
  );

  function moveOn(from: string) {
    const next = nextWaiting(defects, met.ids, from, now);
    // A decision can take a while, and the reviewer may have gone elsewhere meanwhile.
    if (next && route.get().queue === from) choose(next.id);
  }

  return (
    <Listing
      label="Queue"
      ids={ids}
      selected={selected}
      onSelect={choose}
      header={<QueueFilters defects={all} />}
      rows={<QueueRows groups={groups} selected={selected} />}
      footer={
        bulk.length > 0 ? (
          <BulkBar defects={bulk} />
        ) : (
          <ActionButton action="importLog" variant="ghost" />
        )
      }
    >
      {selected === undefined ? (
        <Empty
          icon={<SearchX />}
          title="No defect matches"
          action={<ActionButton action="clear">Clear the filters</ActionButton>}
        >
          The search looks at tests, errors, patches, repositories, branches and ids.
        </Empty>
      ) : (
        <CrashBoundary key={selected}>
          <Review id={selected} onSettled={() => moveOn(selected)} />
        </CrashBoundary>
      )}
    </Listing>
  );
}

function EmptyQueue() {
  const run = useQuery(queries.runs).data?.find(({ state }) => state === "running");
  if (requests.useValue().some(({ state }) => state === "pending") || run) {
    return (
      <div className="queue-starting">
        <RunningNotice run={run} />
      </div>
    );
  }
  return (
    <Empty
      icon={<Inbox />}
      title="The queue is empty"
      action={
        <div className="empty-actions">
          <ActionButton action="connectSource" />
          <ActionButton action="importLog" />
          <ActionButton action="goToRepositories" />
        </div>
      }
    >
      Connect a source, paste or drop a log, or start a repair from a repository. What fails shows
      here with its patches.
    </Empty>
  );
}

export function WaitingCount() {
  const now = useNow(MINUTE);
  const waiting = countOwn(useQuery(queries.summaries).data ?? [], now);
  return waiting ? <span className="tab-count">{waiting.toLocaleString("en")}</span> : null;
}
