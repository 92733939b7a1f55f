import { useMutation } from "@tanstack/react-query";

import { refresh } from "../../api/live";
import { engine, type Exchanged } from "../../api/generated";
import { ReadShardsDialog, WriteFileDialog } from "../../components/FileDialogs";

interface Props {
  path: string;
  onDone: (exchanged: Exchanged) => void;
  onClose: () => void;
}

export function WriteBundleDialog({ path, onDone, onClose }: Props) {
  const write = useMutation({
    mutationFn: (file: string) => engine.writeBundle(path, file),
    onSuccess: onDone,
  });
  return (
    <WriteFileDialog
      title="Write a bundle"
      submit="Write"
      example="~/team.bundle"
      change={write}
      onClose={onClose}
    >
      It holds what a sync shares: defects, patches, redacted logs, decisions, assignments and
      comments.
    </WriteFileDialog>
  );
}

export function ReadBundlesDialog({ path, onDone, onClose }: Props) {
  const read = useMutation({
    mutationFn: (files: string[]) => engine.readBundles(path, files),
    onSuccess: onDone,
    onSettled: refresh,
  });
  return (
    <ReadShardsDialog
      title="Read bundles"
      submit="Read"
      extension="bundle"
      change={read}
      onClose={onClose}
    >
      Their records join the queue. Nothing in them is run, and each verdict is a claim until it is
      proven here.
    </ReadShardsDialog>
  );
}
