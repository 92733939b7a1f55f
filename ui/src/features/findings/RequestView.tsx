import { useQuery } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import { queries } from "../../api/queries";
import type { Reviewed } from "../../api/generated";
import { Button } from "../../components/Button";
import { ItemHeader } from "../../components/Listing";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Status } from "../../components/Status";
import { Stopwatch } from "../../components/Time";
import { folderName, shortId } from "../../text/format";
import type { State } from "../../text/words";
import { showActivity } from "../activity/drawer";
import { EventLog } from "../activity/EventLog";
import { runOf } from "../activity/repairs";
import { forget, type ReviewRequest } from "./requests";

function titleOf(what: Reviewed) {
  switch (what.kind) {
    case "uncommitted":
      return "Uncommitted changes";
    case "staged":
      return "Staged changes";
    case "range":
      return `The changes in ${what.range}`;
    case "patch":
      return `The patch from ${folderName(what.file)}`;
    case "request":
      return `Request ${what.number}`;
    case "candidate":
      return `Candidate ${shortId(what.id)}`;
  }
}

export function rowOf({ id, path, at, what, error }: ReviewRequest) {
  const state: State =
    error === undefined
      ? { word: "Reviewing", tone: "busy" }
      : { word: "Could not run", tone: "bad" };
  return { id, path, at, state, title: titleOf(what) };
}

/** A review on its way, or why there is none. */
export function RequestView({ request }: { request: ReviewRequest }) {
  const { id, path, at, state, title } = rowOf(request);
  const hasFailed = request.error !== undefined;
  const run = runOf(request, useQuery(queries.runs).data ?? []);
  return (
    <>
      <ItemHeader
        title={title}
        details={
          <>
            <Status state={state} />
            <span>{folderName(path)}</span>
            {!hasFailed && <Stopwatch since={at} />}
          </>
        }
      >
        {hasFailed && (
          <Button name="dismiss" onClick={() => forget(id)}>
            Dismiss
          </Button>
        )}
        {hasFailed && request.what.kind !== "candidate" && (
          <ActionButton action="startReview" variant="primary">
            Try again…
          </ActionButton>
        )}
      </ItemHeader>
      <div className="item-body narrow">
        {hasFailed ? (
          <ErrorNotice error={request.error} />
        ) : (
          <>
            <Notice
              tone="busy"
              title={run?.events.at(-1)?.message ?? "Reading the change"}
              action={run && <Button onClick={() => showActivity(run.id)}>Watch or cancel</Button>}
            >
              It goes on while you look elsewhere.
            </Notice>
            {run && <EventLog run={run} />}
          </>
        )}
      </div>
    </>
  );
}
