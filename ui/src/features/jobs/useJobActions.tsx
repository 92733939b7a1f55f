import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { engine, type Job } from "../../api/generated";
import { refresh } from "../../api/live";
import { Button } from "../../components/Button";
import { showError } from "../../components/toasts";
import { ConsentDialog } from "./ConsentDialog";
import { isOver } from "./words";

/** Cancelling, retrying and consenting, with their buttons. What does not apply now is undefined. */
export function useJobActions(job: Job) {
  // The job that was asked about: a newer commit's may take its place while the dialog is open.
  const [asked, setAsked] = useState<Job | null>(null);
  const change = useMutation({
    mutationFn: (call: (id: string) => Promise<Job>) => call(job.id),
    onSuccess: refresh,
    onError: showError,
  });
  const over = isOver(job.state);
  const cancel = over ? undefined : () => change.mutate(engine.cancelJob);
  const retry = over ? () => change.mutate(engine.retryJob) : undefined;
  const consent = job.state === "held" ? () => setAsked(job) : undefined;

  const buttons = (
    <div className="notice-actions">
      <Button name={over ? "retry" : "cancel"} busy={change.isPending} onClick={retry ?? cancel}>
        {over ? "Retry" : "Cancel"}
      </Button>
      {consent && (
        <Button name="consent" variant="primary" onClick={consent}>
          Run the fork's code…
        </Button>
      )}
    </div>
  );
  const dialog = asked && <ConsentDialog job={asked} onClose={() => setAsked(null)} />;
  return { cancel, retry, consent, buttons, dialog };
}
