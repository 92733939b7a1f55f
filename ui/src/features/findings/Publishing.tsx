import { useMutation } from "@tanstack/react-query";

import { engine, type PullRequest, type Review } from "../../api/generated";
import { WriteFileDialog } from "../../components/FileDialogs";
import { FormDialog } from "../../components/FormDialog";
import { Notice } from "../../components/Notice";
import { showToast } from "../../components/toasts";
import { count } from "../../text/format";

export function SarifDialog({ review, onClose }: { review: Review; onClose: () => void }) {
  const write = useMutation({
    mutationFn: (path: string) => engine.writeSarif(review.id, path),
    onSuccess: (_, path) => {
      showToast({ tone: "good", title: "Saved as SARIF", body: path });
      onClose();
    },
  });
  return (
    <WriteFileDialog
      title="Save as SARIF"
      submit="Save"
      example="~/review.sarif"
      change={write}
      onClose={onClose}
    />
  );
}

interface CommentProps {
  /** The review's. */
  id: string;
  request: PullRequest;
  onClose: () => void;
}

export function CommentDialog({ id, request, onClose }: CommentProps) {
  const post = useMutation({
    mutationFn: () => engine.commentOnRequest(id),
    onSuccess: ({ created, updated, unchanged, unplaced }) => {
      const rest =
        unplaced > 0
          ? ` The host had no line for ${count(unplaced, "finding")}; see the summary.`
          : "";
      showToast({
        tone: "good",
        title: `Commented on request ${request.number}`,
        body: `${created} new, ${updated} updated, ${unchanged} unchanged.${rest}`,
      });
      onClose();
    },
  });
  return (
    <FormDialog
      title={`Comment on request ${request.number}?`}
      submit="Post the comments"
      busy={post.isPending}
      error={post.error}
      onSubmit={() => post.mutate()}
      onClose={onClose}
    >
      <Notice tone="warning" title="Everyone who can read the request will see them">
        <code>{request.url}</code>
      </Notice>
      <p className="soft">
        Darner writes one summary, and a comment on the line of each finding above low. Those that
        you marked wrong are left out. Its earlier comments are updated, not repeated.
      </p>
    </FormDialog>
  );
}
