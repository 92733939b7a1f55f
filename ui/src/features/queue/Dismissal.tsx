import { useMutation } from "@tanstack/react-query";
import { BellOff } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine } from "../../api/engine";
import type { Defect } from "../../api/generated";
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

/** For a defect that was closed without a patch from here. */
export function ClosedNotice({ defect }: { defect: Defect }) {
  const reopen = useMutation({
    mutationFn: () => engine.reopen(defect.id),
    onSuccess: refresh,
    onError: showError,
  });
  useAction("reopen", () => reopen.mutate(), !reopen.isPending);
  const isDismissed = defect.status === "dismissed";
  return (
    <Notice
      tone="quiet"
      title={
        isDismissed
          ? "This defect is dismissed"
          : "This stopped failing without a patch from Darner."
      }
      action={
        <ActionButton action="reopen" busy={reopen.isPending}>
          Reopen
        </ActionButton>
      }
    >
      {isDismissed && "Its repeats are counted, but nothing is done about them."}
    </Notice>
  );
}
