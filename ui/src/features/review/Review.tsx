import "./review.css";

import { useQuery } from "@tanstack/react-query";
import { UserRound } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { IsInPlace } from "../../actions/remedies";
import type { Defect } from "../../api/generated";
import { queries } from "../../api/queries";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Status } from "../../components/Status";
import { showError } from "../../components/toasts";
import { drafts } from "../../drafts";
import { shortId, splitTestName, times } from "../../text/format";
import { JOB_STATES, STATUSES, TURNS } from "../../text/words";
import { useRepairAction } from "../activity/repairs";
import { RunningNotice } from "../activity/RunningNotice";
import { EditorPane } from "../editor/EditorPane";
import { isBeingEdited, lastVersion, sessions, startWriting } from "../editor/sessions";
import { JobNotice } from "../jobs/JobNotice";
import { AlarmNotice, RevertButton } from "../landed/LandedActions";
import { ClosedNotice, DismissButton } from "../queue/Dismissal";
import { isClosed } from "../queue/groups";
import { Occurrences } from "../queue/Occurrences";
import { SnoozeButton, SnoozedNotice } from "../queue/Snooze";
import { marks } from "../queue/view";
import { RepositoryActions } from "../repositories/RepositoryActions";
import { useRepositoryLabel } from "../repositories/useRepositoryLabel";
import { WantedNotice } from "../repositories/WantedNotice";
import { Assigning } from "../team/Assigning";
import { Comments, ConflictNotice } from "../team/Discussion";
import { Assessment, FurtherFindings, type CardProps } from "./Assessment";
import { BehaviourView } from "./BehaviourView";
import { Calls } from "./Calls";
import { CandidateList } from "./CandidateList";
import { CandidateNotices } from "./CandidateNotices";
import { Conversation } from "./Conversation";
import { CrashTestView } from "./CrashTestView";
import { DecisionBar } from "./DecisionBar";
import { FailureView } from "./FailureView";
import { NextSteps } from "./NextSteps";
import { Patch } from "./Patch";
import { ProofView } from "./ProofView";
import { QuestionView } from "./QuestionView";
import { RiskView } from "./RiskView";
import { useOwnEditor } from "./useOwnEditor";

interface Props {
  id: string;
  /** Called when a decision leaves nothing more to decide here. */
  onSettled: () => void;
}

export function Review({ id, onSettled }: Props) {
  return (
    <Loaded query={useQuery(queries.defect(id))} loading="Reading the defect">
      {(defect) => (
        <IsInPlace value>
          <DefectReview defect={defect} onSettled={onSettled} />
        </IsInPlace>
      )}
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

  const { path } = defect.repository;
  const { run, request, isBusy } = useRepairAction(
    path,
    isClosed(defect) || !defect.failure ? {} : { defect: defect.id },
  );
  const repository = useRepositoryLabel(defect.repository);
  const { scope, name } = splitTestName(defect.title);
  useOwnEditor(defect, candidate);
  useQuery(queries.recheck(defect.id));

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
            <Status state={stateOf(defect)} />
            <span>{repository}</span>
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
          <div className="set-aside">
            <ActionButton action="assign" variant="icon">
              <UserRound />
            </ActionButton>
            <SnoozeButton defect={defect} onSnoozed={onSettled} />
            <DismissButton defect={defect} onDismissed={onSettled} />
          </div>
        )}
        {defect.landed && <RevertButton landed={defect.landed} />}
        {candidate && !isEditing && !isBulk && (
          <DecisionBar defect={defect} candidate={candidate} onDecided={onDecided} />
        )}
      </ItemHeader>
      <RepositoryActions path={path} isBusy={isBusy} />
      <div className="review item-body">
        {(defect.status === "running"
          ? run
          : defect.status === "no_fix" && request?.state === "pending") && (
          <RunningNotice run={run} />
        )}
        <DefectNotices defect={defect} onChoose={setChosenId} />
        {candidate && (
          <CandidateNotices
            defect={defect}
            candidate={candidate}
            canDecide={!isEditing && !isBulk}
          />
        )}
        {defect.status === "no_fix" && <NextSteps defect={defect} isBusy={isBusy} />}
        <OwnPatch defect={defect} />
        {defect.status === "no_fix" && defect.search.crash_test && (
          <CrashTestView test={defect.search.crash_test} />
        )}
        {candidate ? (
          <Card defect={defect} candidate={candidate} onChoose={setChosenId}>
            {lacksAGoodPatch(defect) && <NextSteps defect={defect} isBusy={isBusy} />}
          </Card>
        ) : (
          <FailureView defect={defect} />
        )}
        <Comments defect={defect} />
        <Calls defect={defect} />
        <Occurrences defect={defect} />
      </div>
    </>
  );
}

const lacksAGoodPatch = ({ status, failure, candidates }: Defect) =>
  status === "needs_review" &&
  failure !== null &&
  !candidates.some(
    ({ verdict, decision }) =>
      verdict === "verified" &&
      decision?.decision !== "rejected" &&
      decision?.decision !== "reverted",
  );

function stateOf(defect: Defect) {
  if (defect.is_unpushed && isClosed(defect)) return TURNS.unpushed;
  return defect.status === "queued" && defect.job?.state === "held"
    ? JOB_STATES.held
    : STATUSES[defect.status];
}

function DefectNotices({ defect, onChoose }: Omit<CardProps, "candidate">) {
  const { status, job, snoozed_until, landed, search } = defect;
  return (
    <>
      {job && !isClosed(defect) && (
        <JobNotice job={job} quiet={status === "needs_review" || status === "running"} />
      )}
      {(status === "fixed_elsewhere" || status === "obsolete" || status === "dismissed") && (
        <ClosedNotice defect={defect} />
      )}
      {snoozed_until !== null && <SnoozedNotice id={defect.id} until={snoozed_until} />}
      {landed && <AlarmNotice landed={landed} />}
      <ConflictNotice defect={defect} onChoose={onChoose} />
      {status === "no_fix" && search.wanted && (
        <WantedNotice path={defect.repository.path} wanted={search.wanted} />
      )}
    </>
  );
}

/** The editor for a patch that starts from no candidate. */
function OwnPatch({ defect }: { defect: Defect }) {
  const bench = sessions.useValue()[defect.id];
  const hasDraft = drafts.useValue()[`patch ${defect.id}`] !== undefined;
  useEffect(() => {
    if (hasDraft && !bench && !isClosed(defect)) startWriting(defect).catch(showError);
  }, [hasDraft, bench, defect]);
  return bench && <EditorPane id={defect.id} bench={bench} />;
}

/** In the order in which one decides: the judgement, the change, what it is for, what it does, the proof. */
function Card({ children, ...props }: CardProps & { children: ReactNode }) {
  const { defect, candidate, onChoose } = props;
  return (
    <>
      <Assessment {...props} />
      <CandidateList defect={defect} shown={candidate} onChoose={onChoose} />
      <Patch key={candidate.id} defect={defect} candidate={candidate} />
      {defect.question && (
        <QuestionView
          defect={defect}
          question={defect.question}
          shown={candidate}
          onChoose={onChoose}
        />
      )}
      <div className="evidence">
        <FailureView defect={defect} />
        <BehaviourView {...props} />
      </div>
      <FurtherFindings {...props} />
      {children}
      <div className="card" key={`proof ${candidate.id}`}>
        <ProofView candidate={candidate} onChoose={onChoose} />
        <RiskView candidate={candidate} />
      </div>
      <Conversation {...props} />
    </>
  );
}
