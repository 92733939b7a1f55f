import { engine, type EvalRun } from "../../../api/generated";
import { ReadShardsDialog, WriteFileDialog } from "../../../components/FileDialogs";
import { showToast } from "../../../components/toasts";
import { useChange } from "../useChange";
import { show } from "../view";

export function WriteDialog({ run, onClose }: { run: EvalRun; onClose: () => void }) {
  const write = useChange(
    (path: string) => engine.writeEval(run.id, path).then(() => path),
    (path) => {
      showToast({ tone: "good", title: "The results are written", body: path });
      onClose();
    },
  );
  return (
    <WriteFileDialog
      title="Write the results to a file"
      submit="Write"
      example="~/results.json"
      change={write}
      onClose={onClose}
    >
      It holds the trials so far, with their prompts and transcripts, redacted. Merge it on another
      machine to join shards, or to compare with it.
    </WriteFileDialog>
  );
}

export function MergeDialog({ onClose }: { onClose: () => void }) {
  const merge = useChange(engine.mergeEvals, ({ run, done, planned }) => {
    showToast({
      tone: "good",
      title: `Merged: ${run.name}`,
      body: `${done} of ${planned} trials are in.`,
    });
    show("runs", run.id);
    onClose();
  });
  return (
    <ReadShardsDialog
      title="Merge files of results"
      submit="Merge"
      extension="json"
      change={merge}
      onClose={onClose}
    >
      The shards of one run become that run. One file alone brings in a run from elsewhere.
    </ReadShardsDialog>
  );
}
