import "./review.css";

import { useQuery } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import { Fragment, useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import type { Defect } from "../../api/generated";
import { queries } from "../../api/queries";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Splitter } from "../../components/Splitter";
import { Status } from "../../components/Status";
import { shortId, splitTestName, times } from "../../text/format";
import { JOB_STATES, STATUSES } from "../../text/words";
import { useRepairAction } from "../activity/repairs";
import { RunningNotice } from "../activity/RunningNotice";
import { isBeingEdited, lastVersion, sessions } from "../editor/sessions";
import { JobNotice } from "../jobs/JobNotice";
import { AlarmNotice, RevertButton } from "../landed/LandedActions";
import { ClosedNotice, DismissButton } from "../queue/Dismissal";
import { isClosed } from "../queue/groups";
import { Sightings } from "../queue/Sightings";
import { SnoozeButton, SnoozedNotice } from "../queue/Snooze";
import { marks } from "../queue/view";
import { WantedNotice } from "../repositories/WantedNotice";
import { Assigning } from "../team/Assigning";
import { Comments, ConflictNotice } from "../team/Discussion";
import { Calls } from "./Calls";
import { CandidateList } from "./CandidateList";
import { CandidateNotices } from "./CandidateNotices";
import { BehaviourView, ConfidenceView } from "./ChallengeView";
import { Conversation } from "./Conversation";
import { CrashTestView } from "./CrashTestView";
import { DecisionBar } from "./DecisionBar";
import { FailureView } from "./FailureView";
import { Patch } from "./Patch";
import { ProofPane } from "./ProofPane";
import { QuestionView } from "./QuestionView";
import { SearchReport } from "./SearchReport";
import { useOwnEditor } from "./useOwnEditor";

interface Props {
  id: string;
  /** Called when a decision leaves nothing more to decide here. */
  onSettled: () => void;
}

export function Review({ id, onSettled }: Props) {
  return (
    <Loaded query={useQuery(queries.defect(id))} loading="Reading the defect">
      {(defect) => <DefectReview defect={defect} onSettled={onSettled} />}
    </Loaded>
  );
}

function DefectReview({ defect, onSettled }: { defect: Defect; onSettled: () => void }) {
  const [chosenId, setChosenId] = useState(
    () => defect.candidates.find(({ id }) => isBeingEdited(id))?.id,
  );
  const candidate = defect.candidates.find(({ id }) => id === chosenId) ?? defect.candidates[0];
  const isEditing = sessions.useValue()[candidate?.id ?? ""] !== undefined;
  // A patch that could be accepted, or is being edited, is never swapped for one that arrives later.
  if ((isEditing || candidate?.verdict === "verified") && candidate?.id !== chosenId)
    setChosenId(candidate?.id);
  const version = lastVersion.useValue();
  const [knownVersion, setKnownVersion] = useState(version);
  if (version !== knownVersion && defect.candidates.some(({ id }) => id === version)) {
    setKnownVersion(version);
    setChosenId(version);
  }
  // The keys and buttons for deciding then belong to the selection.
  const isBulk = marks.useValue().size > 0;
  const canSetAside = !isBulk && !isClosed(defect);

  const { run, canStart } = useRepairAction(defect.repository.path);
  const { scope, name } = splitTestName(defect.title);
  useOwnEditor(defect, candidate);
  useQuery(queries.recheck(defect.id));

  // A teammate's defect comes without its search.
  const wasSearched =
    defect.search.seconds > 0 || defect.search.tried > 0 || defect.search.notes.length > 0;

  function onDecided({ candidates, status }: Defect) {
    setChosenId(candidates[0]?.id);
    if (status !== "needs_review") onSettled();
  }

  return (
    <>
      <ItemHeader
        title={name}
        details={
          <>
            <Status
              state={
                defect.status === "queued" && defect.job?.state === "held"
                  ? JOB_STATES.held
                  : STATUSES[defect.status]
              }
            />
            <span>{defect.repository.name}</span>
            {candidate?.proof?.branch && (
              <span className="truncate">on {candidate.proof.branch}</span>
            )}
            {defect.discussion.assignee !== null && (
              <span className="truncate">for {defect.discussion.assignee}</span>
            )}
            {scope && <span className="truncate">{scope}</span>}
            {defect.count > 1 && <span>seen {times(defect.count)}</span>}
            <code>{shortId(defect.id)}</code>
          </>
        }
      >
        {!isBulk && <Assigning ids={[defect.id]} />}
        {canSetAside && (
          <ActionButton action="assign" variant="icon">
            <UserRound />
          </ActionButton>
        )}
        {canSetAside && <SnoozeButton defect={defect} onSnoozed={onSettled} />}
        {canSetAside && <DismissButton defect={defect} onDismissed={onSettled} />}
        {defect.status === "no_fix" && !defect.job && (
          <ActionButton action="startRepair" disabled={!canStart}>
            Repair again
          </ActionButton>
        )}
        {defect.landed && <RevertButton landed={defect.landed} />}
        {candidate && !isEditing && !isBulk && (
          <DecisionBar defect={defect} candidate={candidate} onDecided={onDecided} />
        )}
      </ItemHeader>
      <div className="review">
        <div className="item-body">
          {run && defect.status === "running" && <RunningNotice run={run} />}
          {defect.job && !isClosed(defect) && (
            <JobNotice
              job={defect.job}
              quiet={defect.status === "needs_review" || defect.status === "running"}
            />
          )}
          {(defect.status === "fixed_elsewhere" || defect.status === "dismissed") && (
            <ClosedNotice defect={defect} />
          )}
          {defect.snoozed_until !== null && (
            <SnoozedNotice id={defect.id} until={defect.snoozed_until} />
          )}
          {defect.landed && <AlarmNotice landed={defect.landed} />}
          <ConflictNotice defect={defect} onChoose={setChosenId} />
          {candidate && (
            <CandidateNotices
              defect={defect}
              candidate={candidate}
              canDecide={!isEditing && !isBulk}
            />
          )}
          {candidate && (
            <ConfidenceView defect={defect} candidate={candidate} onChoose={setChosenId} />
          )}
          {defect.status === "no_fix" && defect.search.wanted ? (
            <WantedNotice path={defect.repository.path} wanted={defect.search.wanted} />
          ) : (
            defect.status === "no_fix" &&
            defect.reproduction !== "not_run" &&
            wasSearched && <SearchReport defect={defect} />
          )}
          {defect.status === "no_fix" && defect.search.crash_test && (
            <CrashTestView test={defect.search.crash_test} />
          )}
          <FailureView defect={defect} />
          {candidate && <CandidateList defect={defect} shown={candidate} onChoose={setChosenId} />}
          {candidate && defect.question && (
            <QuestionView
              defect={defect}
              question={defect.question}
              shown={candidate}
              onChoose={setChosenId}
            />
          )}
          {candidate && <Patch key={candidate.id} defect={defect} candidate={candidate} />}
          {candidate?.proof?.challenge && (
            <BehaviourView
              defect={defect}
              candidate={candidate}
              challenge={candidate.proof.challenge}
              onChoose={setChosenId}
            />
          )}
          {candidate && (
            <Conversation defect={defect} candidate={candidate} onChoose={setChosenId} />
          )}
          <Comments defect={defect} />
          <Calls defect={defect} />
          <Sightings defect={defect} />
        </div>
        {candidate && (
          <Fragment key={candidate.id}>
            <Splitter pane="proof" />
            <ProofPane candidate={candidate} onChoose={setChosenId} />
          </Fragment>
        )}
      </div>
    </>
  );
}
