import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine, type Job } from "../../api/generated";
import { refresh } from "../../api/live";
import { showError } from "../../components/toasts";
import { select } from "../../shell/route";
import { ConsentDialog } from "./ConsentDialog";
import { isOver } from "./groups";

/** Binds cancel, retry and consent to a job, and gives their buttons. */
export function useJobActions(job: Job) {
  // The job that was asked about: a newer commit's may take its place while the dialog is open.
  const [asked, setAsked] = useState<Job | null>(null);
  const cancel = useMutation({
    mutationFn: engine.cancelJob,
    onSuccess: refresh,
    onError: showError,
  });
  const retry = useMutation({
    mutationFn: engine.retryJob,
    // The same work comes back as a new job.
    onSuccess: async ({ id }) => {
      await refresh();
      select("jobs", id);
    },
    onError: showError,
  });
  const over = isOver(job.state);
  const held = job.state === "held";
  useAction("cancelRun", () => cancel.mutate(job.id), !over && !cancel.isPending);
  useAction("retryJob", () => retry.mutate(job.id), over && !retry.isPending);
  useAction("allowJob", () => setAsked(job), held);

  return (
    <>
      {over ? (
        <ActionButton action="retryJob" busy={retry.isPending}>
          Retry
        </ActionButton>
      ) : (
        <ActionButton action="cancelRun" busy={cancel.isPending}>
          Cancel
        </ActionButton>
      )}
      {held && <ActionButton action="allowJob" variant="primary" />}
      {asked && <ConsentDialog job={asked} onClose={() => setAsked(null)} />}
    </>
  );
}
