import { useMutation } from "@tanstack/react-query";
import { AlarmClock } from "lucide-react";
import { useState } from "react";
import { Menu, MenuItem } from "react-aria-components";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { showUndoable } from "../../actions/undo";
import { engine, type Defect } from "../../api/generated";
import { refresh } from "../../api/live";
import { Dialog } from "../../components/Dialog";
import { Notice } from "../../components/Notice";
import { showError } from "../../components/toasts";
import { select } from "../../shell/route";
import { count, dateAndTime } from "../../text/format";

const HOUR = 3600;
const SPANS = {
  "A day": 24 * HOUR,
  "Four hours": 4 * HOUR,
  "A week": 7 * 24 * HOUR,
  "30 days": 30 * 24 * HOUR,
};

interface Props {
  ids: string[];
  onSnoozed: () => void;
  onClose: () => void;
}

export function SnoozeDialog({ ids, onSnoozed, onClose }: Props) {
  const snooze = useMutation({
    mutationFn: (seconds: number) => engine.snooze(ids, seconds),
    onSuccess: async (until) => {
      onClose();
      const title = `Snoozed ${count(ids.length, "defect")} until ${dateAndTime(until ?? 0)}`;
      showUndoable({ tone: "quiet", title }, async () => {
        await engine.snooze(ids, null);
        if (ids[0]) select("queue", ids[0]);
        return undefined;
      });
      await refresh();
      onSnoozed();
    },
    onError: showError,
  });
  return (
    <Dialog title={`Snooze ${count(ids.length, "defect")} for`} onClose={onClose}>
      <Menu className="palette-menu" aria-label="How long" autoFocus="first">
        {Object.entries(SPANS).map(([label, seconds]) => (
          <MenuItem key={label} className="palette-item" onAction={() => snooze.mutate(seconds)}>
            {label}
          </MenuItem>
        ))}
      </Menu>
    </Dialog>
  );
}

export function SnoozeButton({ defect, onSnoozed }: { defect: Defect; onSnoozed: () => void }) {
  const [asking, setAsking] = useState(false);
  useAction("snooze", () => setAsking(true));
  return (
    <>
      <ActionButton action="snooze" variant="icon">
        <AlarmClock />
      </ActionButton>
      {asking && (
        <SnoozeDialog ids={[defect.id]} onSnoozed={onSnoozed} onClose={() => setAsking(false)} />
      )}
    </>
  );
}

export function SnoozedNotice({ id, until }: { id: string; until: number }) {
  const wake = useMutation({
    mutationFn: () => engine.snooze([id], null),
    onSuccess: () => {
      showUndoable({ tone: "quiet", title: "The snooze has ended" }, async () => {
        await engine.snooze([id], Math.max(1, Math.round((until - Date.now()) / 1000)));
        return undefined;
      });
      return refresh();
    },
    onError: showError,
  });
  useAction("reopen", () => wake.mutate());
  return (
    <Notice
      tone="waiting"
      title={`Snoozed until ${dateAndTime(until)}`}
      action={<ActionButton action="reopen">Wake</ActionButton>}
    />
  );
}
