import { SquareCheck } from "lucide-react";

import type { DefectSummary } from "../../api/generated";
import { Row } from "../../components/Listing";
import { Prose } from "../../components/Prose";
import { Status } from "../../components/Status";
import { Age } from "../../components/Time";
import { select } from "../../shell/route";
import { splitTestName, times } from "../../text/format";
import { CLAIMS, JOB_STATES, LEVELS, VERDICTS, type State } from "../../text/words";
import { useRepositoryLabel } from "../repositories/useRepositoryLabel";
import { isUnread, read } from "./unread";
import { toggleMark } from "./view";

interface Props {
  defect: DefectSummary;
  selected: boolean;
  marked: boolean;
}

function stateOf(defect: DefectSummary): State | undefined {
  const { status, verdict, lead, is_claim } = defect;
  if (defect.is_alarmed) return { word: "Alarm", tone: "bad" };
  if (defect.has_conflict) return { word: "Conflict", tone: "warning" };
  if (defect.needs_consent) return JOB_STATES.held;
  if (verdict === null || (status !== "needs_review" && status !== "running")) return undefined;
  if (is_claim) return { word: "Teammate's", tone: CLAIMS[verdict].tone };
  if (verdict !== "verified" || !lead) return VERDICTS[verdict];
  const { word, tone } = LEVELS[lead.confidence];
  return { word: word.replace(" confidence", ""), tone };
}

export function QueueRow({ defect, selected, marked }: Props) {
  const { id, title, headline, status, assignee, is_mine, count } = defect;
  const state = stateOf(defect);
  // A patch that failed, or that was turned down, is not the fix.
  const lead = ["needs_review", "running", "accepted", "fixed"].includes(status)
    ? defect.lead
    : null;
  const repository = useRepositoryLabel(defect.repository);
  return (
    <Row
      selected={selected}
      onSelect={({ ctrlKey, metaKey }) =>
        ctrlKey || metaKey ? toggleMark(id) : select("queue", id)
      }
    >
      {isUnread(defect, read.useValue()) && (
        <span className="unread" role="img" aria-label="Unread" />
      )}
      <span className="row-line">
        {marked && <SquareCheck className="tone-attention" role="img" aria-label="Selected" />}
        <span className="row-title truncate" title={title}>
          {splitTestName(title).name}
        </span>
        {state && <Status state={state} />}
      </span>
      <span className="row-line">
        <span className="row-note truncate" title={headline}>
          {lead && !lead.summary.includes(title) ? <Prose>{lead.summary}</Prose> : headline}
        </span>
        {lead && (
          <span className="patch-size">
            +{lead.added} −{lead.removed}
          </span>
        )}
      </span>
      <span className="row-line">
        <span className="details">
          <span className="truncate">
            {lead?.branch ? `${repository} on ${lead.branch}` : repository}
          </span>
          <Age of={defect.last_seen} />
          {count > 1 && (
            <span className="repeats" title={`Seen ${times(count)}`}>
              ×{count.toLocaleString("en")}
            </span>
          )}
        </span>
        {assignee !== null && (
          <span className="assignee truncate" title={`Assigned to ${assignee}`}>
            {is_mine ? "You" : assignee}
          </span>
        )}
      </span>
    </Row>
  );
}
