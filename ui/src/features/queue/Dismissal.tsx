import { useMutation } from "@tanstack/react-query";
import { BellOff } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { forgetUndo, showUndoable } from "../../actions/undo";
import { engine, type Defect } from "../../api/generated";
import { refresh } from "../../api/live";
import { Notice } from "../../components/Notice";
import { showError } from "../../components/toasts";
import { select } from "../../shell/route";
import { splitTestName } from "../../text/format";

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
      showUndoable(
        { tone: "quiet", title: `Dismissed: ${splitTestName(title).name}` },
        async () => {
          select("queue", (await engine.reopen(defect.id)).id);
          return undefined;
        },
      );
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
    onSuccess: () => {
      const title = `Reopened: ${splitTestName(defect.title).name}`;
      if (defect.status !== "dismissed") forgetUndo();
      else
        showUndoable({ tone: "quiet", title }, () =>
          engine.dismiss(defect.id).then(() => undefined),
        );
      return refresh();
    },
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
