import { useMutation, useMutationState } from "@tanstack/react-query";

import { showUndoable } from "../../actions/undo";
import {
  engine,
  type AcceptOptions,
  type Candidate,
  type Defect,
  type Objection,
} from "../../api/generated";
import { refresh } from "../../api/live";
import { showError, showToast, type Toast } from "../../components/toasts";
import { select } from "../../shell/route";
import { describeDelivery, describeReason, describeUndoing, VERDICTS } from "../../text/words";

interface Rejection {
  candidate: Candidate;
  category: Objection | null;
  reason: string;
}

/** Accepting, rejecting and proving again. Each goes on if the reviewer looks at something else. */
export function useDecisions(defect: Defect, onDecided: (now: Defect) => void) {
  const key = (work: string) => ["decide", defect.id, work];

  async function decided({ id }: Candidate, toast: Toast) {
    showUndoable(toast, async () => {
      const undone = await engine.undo(id);
      select("queue", defect.id);
      return describeUndoing(undone);
    });
    const [now] = await Promise.all([engine.defect(defect.id), refresh()]);
    onDecided(now);
  }

  async function failed(error: unknown) {
    showError(error);
    await refresh();
  }

  const accept = useMutation({
    mutationKey: key("accept"),
    mutationFn: ({
      candidate,
      options,
    }: {
      candidate: Candidate;
      options: Partial<AcceptOptions>;
    }) => engine.accept(candidate.id, defect.repository.path, options),
    onSuccess: (delivered, { candidate }) => {
      const body = describeDelivery(delivered);
      return decided(candidate, { tone: "good", title: `Accepted: ${candidate.summary}`, body });
    },
    onError: refresh,
  });
  const reject = useMutation({
    mutationKey: key("reject"),
    mutationFn: ({ candidate, category, reason }: Rejection) =>
      engine.reject(candidate.id, category, reason),
    onSuccess: (decision, { candidate }) => {
      const body = describeReason(decision) ?? undefined;
      return decided(candidate, { tone: "quiet", title: `Rejected: ${candidate.summary}`, body });
    },
  });
  const proveAgain = useMutation({
    mutationKey: key("prove"),
    mutationFn: ({ id }: Candidate) => engine.proveAgain(id),
    onSuccess: proven,
    onError: failed,
  });

  return { accept, reject, proveAgain, pending: usePending(defect) };
}

export function usePending(defect: Defect) {
  const [pending] = useMutationState({
    filters: { mutationKey: ["decide", defect.id], status: "pending" },
    select: (mutation) => mutation.options.mutationKey?.[2] as "accept" | "reject" | "prove",
  });
  return pending;
}

function proven({ verdict, detail }: Candidate) {
  const { word, tone } = VERDICTS[verdict];
  showToast({ tone, title: `New proof: ${word.toLowerCase()}`, body: detail });
  return refresh();
}
