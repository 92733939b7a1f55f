import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { forgetUndo, showUndoable } from "../../actions/undo";
import { engine, type Landed, type RevertOptions } from "../../api/generated";
import { refresh } from "../../api/live";
import { Button } from "../../components/Button";
import { FormDialog, TextField } from "../../components/FormDialog";
import { Notice } from "../../components/Notice";
import { showError } from "../../components/toasts";
import { describeDelivery, describeUndoing } from "../../text/words";
import { Consents, consentsOf, isQuestion } from "../review/Consents";

function useRevert({ acceptance, summary }: Landed) {
  return useMutation({
    mutationFn: (options: Partial<RevertOptions>) =>
      engine.revert(acceptance.candidate_id, options),
    onSuccess: (delivered) => {
      showUndoable(
        { tone: "quiet", title: `Reverted: ${summary}`, body: describeDelivery(delivered) },
        async () => describeUndoing(await engine.undo(acceptance.candidate_id)),
      );
      return refresh();
    },
  });
}

interface DialogProps {
  landed: Landed;
  revert: ReturnType<typeof useRevert>;
  onClose: () => void;
}

function RevertDialog({ landed, revert, onClose }: DialogProps) {
  const { landing } = landed.acceptance;
  const branch = landing?.kind === "commit" ? landing.branch : null;
  return (
    <FormDialog
      title={`Revert: ${landed.summary}`}
      submit="Revert"
      busy={revert.isPending}
      error={revert.error}
      onClose={onClose}
      onSubmit={(entered) =>
        revert.mutate(
          {
            reason: entered("reason"),
            despite_breakage: entered("despiteBreakage") !== null,
            ...consentsOf(entered),
          },
          { onSuccess: onClose },
        )
      }
    >
      <p className="soft">
        Darner first tests what else the revert breaks. A committed patch is then taken out with a
        new commit {branch !== null && `on ${branch} `}in {landed.repository.name}. Its defect opens
        again.
      </p>
      <TextField name="reason" label="Reason" autoFocus />
      <Consents branch={branch} error={revert.error} />
    </FormDialog>
  );
}

export function RevertButton({ landed }: { landed: Landed }) {
  const [asking, setAsking] = useState(false);
  const revert = useRevert(landed);
  const stands = landed.state !== "reverted";
  useAction(
    "revert",
    () => {
      revert.reset();
      setAsking(true);
    },
    stands,
  );
  if (!stands) return null;
  return (
    <>
      <ActionButton action="revert">Revert…</ActionButton>
      {asking && <RevertDialog landed={landed} revert={revert} onClose={() => setAsking(false)} />}
    </>
  );
}

export function AlarmNotice({ landed }: { landed: Landed }) {
  const [asking, setAsking] = useState(false);
  const revert = useRevert(landed);
  const keep = useMutation({
    mutationFn: () => engine.keep(landed.acceptance.candidate_id),
    onMutate: forgetUndo,
    onSuccess: refresh,
    onError: showError,
  });
  const isAlarmed = landed.state === "alarmed";
  useAction("keep", () => keep.mutate(), isAlarmed && !keep.isPending);
  if (!isAlarmed) return null;
  const isBlamed = landed.alarm?.blames_patch;
  return (
    <>
      {asking && <RevertDialog landed={landed} revert={revert} onClose={() => setAsking(false)} />}
      <Notice
        tone="bad"
        title={
          isBlamed
            ? "This patch caused a failure"
            : "Something failed after this patch landed, and the cause is not known"
        }
        action={
          <div className="notice-actions">
            <ActionButton action="keep" busy={keep.isPending}>
              Keep it
            </ActionButton>
            {isBlamed && (
              <Button
                name="revertNow"
                variant="primary"
                busy={revert.isPending}
                onClick={() =>
                  revert.mutate(
                    {},
                    {
                      onError: (error) => (isQuestion(error) ? setAsking(true) : showError(error)),
                    },
                  )
                }
              >
                Revert now
              </Button>
            )}
          </div>
        }
      >
        {landed.alarm?.detail}
      </Notice>
    </>
  );
}
