import "./queue.css";

import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import type { DefectSummary } from "../../api/generated";
import { queries } from "../../api/queries";
import { CrashBoundary } from "../../components/CrashBoundary";
import { Empty } from "../../components/Empty";
import { Listing, Row, RowGroup } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Status } from "../../components/Status";
import { Age } from "../../components/Time";
import { route, select, useSelection } from "../../shell/route";
import { splitTestName, times } from "../../text/format";
import { STATUSES, VERDICTS } from "../../text/words";
import { Review } from "../review/Review";
import { groupsOf, nextWaiting } from "./groups";

export function QueuePage() {
  return (
    <Loaded query={useQuery(queries.summaries)} loading="Reading the queue">
      {(defects) => <Queue defects={defects} />}
    </Loaded>
  );
}

const choose = (id: string) => select("queue", id);

function Queue({ defects }: { defects: DefectSummary[] }) {
  const groups = groupsOf(defects);
  const ids = groups.flatMap((group) => group.defects.map(({ id }) => id));
  const selected = useSelection("queue", ids);

  if (selected === undefined) {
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

  const moveOn = () => {
    const next = nextWaiting(defects, selected);
    // A decision can take a while, and the reviewer may have gone elsewhere meanwhile.
    if (next && route.get().queue === selected) choose(next.id);
  };

  return (
    <Listing
      label="Queue"
      ids={ids}
      selected={selected}
      onSelect={choose}
      rows={groups.map(({ status, defects }) => (
        <RowGroup key={status} title={STATUSES[status].word} tone={STATUSES[status].tone}>
          {defects.map((defect) => (
            <QueueRow key={defect.id} defect={defect} selected={defect.id === selected} />
          ))}
        </RowGroup>
      ))}
      footer={<ActionButton action="importLog" variant="ghost" />}
    >
      <CrashBoundary key={selected}>
        <Review id={selected} onSettled={moveOn} />
      </CrashBoundary>
    </Listing>
  );
}

function QueueRow({ defect, selected }: { defect: DefectSummary; selected: boolean }) {
  return (
    <Row selected={selected} onSelect={() => choose(defect.id)}>
      <span className="row-line">
        <span className="row-title truncate" title={defect.title}>
          {splitTestName(defect.title).name}
        </span>
        {defect.count > 1 && (
          <span className="repeats" title={`Seen ${times(defect.count)}`}>
            ×{defect.count.toLocaleString("en")}
          </span>
        )}
      </span>
      <span className="row-note truncate">{defect.headline}</span>
      <span className="row-line">
        <span className="details">
          <span className="truncate">{defect.repository.name}</span>
          <Age of={defect.last_seen} />
        </span>
        {defect.status === "needs_review" && defect.verdict && (
          <Status state={VERDICTS[defect.verdict]} />
        )}
      </span>
    </Row>
  );
}

export function WaitingCount() {
  const defects = useQuery(queries.summaries).data;
  const waiting = defects?.filter(({ status }) => status === "needs_review").length;
  return waiting ? <span className="tab-count">{waiting}</span> : null;
}
