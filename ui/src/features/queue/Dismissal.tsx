import { useMutation } from "@tanstack/react-query";
import { BellOff } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine, type Defect } from "../../api/generated";
import { refresh } from "../../api/live";
import { Notice } from "../../components/Notice";
import { showError, showToast } from "../../components/toasts";
import { splitTestName } from "../../text/format";
import { lastDecided } from "../review/useUndo";

export function DismissButton({
  defect,
  onDismissed,
}: {
  defect: Defect;
  onDismissed: () => void;
}) {
  const dismiss = useMutation({
    mutationFn: () => engine.dismiss(defect.id),
    onSuccess: async ({ title }) => {
      lastDecided.set([]);
      const body = "It can be reopened from the end of the queue.";
      showToast({ tone: "quiet", title: `Dismissed: ${splitTestName(title).name}`, body });
      await refresh();
      onDismissed();
    },
    onError: showError,
  });
  useAction("dismiss", () => dismiss.mutate(), !dismiss.isPending);
  return (
    <ActionButton action="dismiss" variant="icon" disabled={dismiss.isPending}>
      <BellOff />
    </ActionButton>
  );
}

const CLOSINGS: Partial<Record<Defect["status"], [title: string, body?: string]>> = {
  dismissed: [
    "This defect is dismissed",
    "Its repeats are counted, but nothing is done about them.",
  ],
  fixed_elsewhere: ["This stopped failing without a patch from Darner."],
  obsolete: [
    "This is no longer reported",
    "Darner has not seen it pass. It opens again if it is reported again.",
  ],
};

/** For a defect that was closed without a patch from here. */
export function ClosedNotice({ defect }: { defect: Defect }) {
  const reopen = useMutation({
    mutationFn: () => engine.reopen(defect.id),
    onSuccess: refresh,
    onError: showError,
  });
  useAction("reopen", () => reopen.mutate(), !reopen.isPending);
  const [title, body] = CLOSINGS[defect.status] ?? [];
  return (
    <Notice
      tone="quiet"
      title={title}
      action={
        <ActionButton action="reopen" busy={reopen.isPending}>
          Reopen
        </ActionButton>
      }
    >
      {body}
    </Notice>
  );
}
