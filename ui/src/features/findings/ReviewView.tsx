import { useQuery } from "@tanstack/react-query";
import { useCallback, useMemo, useRef, useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { reviewQueries } from "../../api/reviews";
import type { Review, SkippedFile } from "../../api/generated";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { ErrorNotice } from "../../components/Notice";
import { Status } from "../../components/Status";
import { dateAndTime, shortId } from "../../text/format";
import { NotedDiff } from "../diff/NotedDiff";
import { filesOf, type FileDiff } from "../diff/parse";
import { AddFindingDialog } from "./AddFindingDialog";
import { FindingCard } from "./FindingCard";
import { FindingsBar } from "./FindingsBar";
import { Coverage, FindingIndex, Summary } from "./Overview";
import { CommentDialog, SarifDialog } from "./Publishing";
import { Selection, useSelectedFinding } from "./selection";
import { stateOf } from "./words";

function skippedLast(files: FileDiff[], skipped: SkippedFile[]) {
  const reasons = new Map(skipped.map(({ path, reason }) => [path, reason]));
  const noted = (file: FileDiff) => ({
    ...file,
    notes: [...file.notes, `skipped: ${reasons.get(file.path) ?? ""}`],
  });
  return [
    ...files.filter(({ path }) => !reasons.has(path)),
    ...files.filter(({ path }) => reasons.has(path)).map(noted),
  ];
}

export function ReviewView({ review }: { review: Review }) {
  const { issues, hidden, skipped, request } = review;
  const [showsHidden, setShowsHidden] = useState(false);
  const findings = useMemo(
    () => (showsHidden ? [...issues, ...hidden] : issues),
    [issues, hidden, showsHidden],
  );
  const body = useRef<HTMLDivElement>(null);
  const selection = useSelectedFinding(findings, body);
  const diff = useQuery(reviewQueries.diff(review.id));
  const files = useMemo(
    () => skippedLast(filesOf(diff.data ?? null) ?? [], skipped),
    [diff.data, skipped],
  );
  const [isUnfolded, setUnfolded] = useState(false);
  const unfold = useCallback(() => setUnfolded(true), []);
  const whole = useQuery({ ...reviewQueries.files(review.id), enabled: isUnfolded });
  const notes = useMemo(
    () =>
      findings.map((finding) => ({
        file: finding.file,
        line: finding.line,
        show: (isOnItsLine: boolean) => (
          <FindingCard key={finding.id} finding={finding} quotes={!isOnItsLine} />
        ),
      })),
    [findings],
  );

  const [dialog, setDialog] = useState<"sarif" | "comment" | null>(null);
  const [missed, setMissed] = useState<{ file?: string; line?: number } | null>(null);
  const pick = useCallback((file: string, line: number) => setMissed({ file, line }), []);
  useAction("addFinding", () => setMissed({}), files.length > 0);
  useAction("saveSarif", () => setDialog("sarif"));
  useAction("postComments", () => setDialog("comment"), request !== null);
  useAction(
    "toggleHidden",
    () => {
      setShowsHidden(!showsHidden);
      if (!showsHidden && hidden[0]) selection.show(hidden[0].id);
    },
    hidden.length > 0,
  );

  return (
    <Selection value={selection}>
      <ItemHeader
        title={review.title}
        details={
          <>
            <Status state={stateOf(review)} />
            <span>{review.repository.name}</span>
            {review.from_fork && <span>from a fork</span>}
            <span>{dateAndTime(review.at)}</span>
            <code>{shortId(review.id)}</code>
          </>
        }
      >
        <ActionButton action="saveSarif" />
        {request && <ActionButton action="postComments">Comment…</ActionButton>}
      </ItemHeader>
      <FindingsBar
        findings={findings}
        hidden={hidden.length}
        showsHidden={showsHidden}
        canAdd={files.length > 0}
      />
      <div ref={body} className="item-body findings" tabIndex={0}>
        <Summary review={review} />
        {findings.length > 1 && <FindingIndex findings={findings} />}
        {diff.data === undefined && (
          <Loaded query={diff} loading="Reading the change">
            {() => null}
          </Loaded>
        )}
        {whole.isError && <ErrorNotice error={whole.error} />}
        {!diff.isPending && (
          <NotedDiff
            files={files}
            notes={notes}
            onPick={pick}
            whole={whole.data}
            onUnfold={unfold}
          />
        )}
        {diff.data && files.length === 0 && (
          <pre className="card output" tabIndex={0}>
            {diff.data}
          </pre>
        )}
        <Coverage review={review} />
      </div>
      {missed && (
        <AddFindingDialog
          review={review.id}
          files={files}
          {...missed}
          onAdded={selection.show}
          onClose={() => setMissed(null)}
        />
      )}
      {dialog === "sarif" && <SarifDialog review={review} onClose={() => setDialog(null)} />}
      {dialog === "comment" && request && (
        <CommentDialog id={review.id} request={request} onClose={() => setDialog(null)} />
      )}
    </Selection>
  );
}
