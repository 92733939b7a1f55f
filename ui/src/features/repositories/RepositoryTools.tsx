import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { TextDialog } from "../../components/TextDialog";
import { showError, showToast } from "../../components/toasts";
import { count } from "../../text/format";
import { RemoveDialog } from "./RepositorySettings";

export function RepositoryTools({ path, isBusy }: { path: string; isBusy: boolean }) {
  const [dialog, setDialog] = useState<"apply" | "remove" | null>(null);
  const close = () => setDialog(null);
  const draft = useMutation({
    mutationFn: () => engine.init(path),
    onSuccess: (file) =>
      showToast({ tone: "good", title: `Wrote ${file}`, body: "Uncomment the lines you need." }),
    onError: showError,
  });
  const apply = useMutation({
    mutationFn: (reply: string) => engine.apply(path, reply),
    onSuccess: (changed) => {
      showToast({ tone: "good", title: "Applied to your working tree", body: changed.join(", ") });
      close();
    },
  });
  const similar = useMutation({
    mutationFn: () => engine.similar(path),
    onSuccess: (places) =>
      showToast(
        places > 0
          ? {
              tone: "good",
              title: `The queue offers your edits in ${count(places, "other place")}`,
            }
          : { tone: "quiet", title: "No other place has the pattern of your uncommitted edits" },
      ),
    onError: showError,
  });
  useAction("findSimilar", () => similar.mutate());
  useAction("applyReply", () => {
    apply.reset();
    setDialog("apply");
  });
  useAction("removeRepository", () => setDialog("remove"));
  useAction("draftConfig", () => draft.mutate());

  return (
    <div className="repository-tools">
      <ActionButton action="runWithOptions" disabled={isBusy} />
      <ActionButton action="prepare" disabled={isBusy} />
      <ActionButton action="setCommands" />
      <ActionButton action="allow" />
      <ActionButton action="draftConfig" />
      <ActionButton action="applyReply" />
      <ActionButton action="findSimilar" busy={similar.isPending} />
      <ActionButton action="removeRepository" />
      {dialog === "remove" && <RemoveDialog path={path} onClose={close} />}
      {dialog === "apply" && (
        <TextDialog
          title="Apply a model's reply"
          name="reply"
          placeholder="Paste the reply, with its edits"
          submit="Edit the working tree"
          long
          busy={apply.isPending}
          error={apply.error}
          onSubmit={apply.mutate}
          onClose={close}
        >
          All of it is applied or none, deletions too. It is not proven, and nothing is committed.
        </TextDialog>
      )}
    </div>
  );
}
