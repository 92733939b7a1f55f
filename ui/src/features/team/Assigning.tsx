import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Autocomplete, Input, Menu, MenuItem, TextField } from "react-aria-components";

import { useAction } from "../../actions/registry";
import { forgetUndo, showUndoable } from "../../actions/undo";
import { client } from "../../api/client";
import { problemOf } from "../../api/errors";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { engine, type Assignee } from "../../api/generated";
import { Dialog } from "../../components/Dialog";
import { showToast } from "../../components/toasts";
import { count } from "../../text/format";
import { choicesFor, peopleIn } from "./people";

/** One after another. A refusal stops only its own defect. */
async function assignAll({ ids, to }: { ids: string[]; to: Assignee }) {
  const [names, refusals] = [new Set<string>(), [] as unknown[]];
  const before =
    client.getQueryData(queries.summaries.queryKey)?.filter(({ id }) => ids.includes(id)) ?? [];
  for (const id of ids) {
    await engine.assign(id, to).then(
      ({ discussion }) => names.add(discussion.assignee ?? "nobody"),
      (error: unknown) => refusals.push(error),
    );
  }
  forgetUndo();
  await refresh();
  if (refusals.length === 0) {
    const title = `Assigned ${count(ids.length, "defect")} to ${[...names].join(", ")}`;
    showUndoable({ tone: "quiet", title }, async () => {
      for (const { id, assignee: name } of before)
        await engine.assign(id, name === null ? { kind: "nobody" } : { kind: "named", name });
      return undefined;
    });
    return;
  }
  const { message, next_step } = problemOf(refusals[0]);
  const share = ids.length > 1 ? `${refusals.length} of ${ids.length} not assigned. ` : "";
  showToast({ tone: "bad", title: share + message, body: next_step });
}

/** Binds the actions that assign `ids`, and shows their dialog. */
export function Assigning({ ids }: { ids: string[] }) {
  // A dialog stays about the defects that it was opened for.
  const [asking, setAsking] = useState<string[] | null>(null);
  const { mutate } = useMutation({ mutationFn: assignAll, scope: { id: "assign" } });
  useAction("assign", () => setAsking(ids));
  useAction("assignToMe", () => mutate({ ids, to: { kind: "me" } }));
  useAction("assignToOwners", () => mutate({ ids, to: { kind: "owners" } }));
  useAction("unassign", () => mutate({ ids, to: { kind: "nobody" } }));
  if (!asking) return null;
  return (
    <AssignDialog
      title={`Assign ${count(asking.length, "defect")} to`}
      onChoose={(to) => {
        setAsking(null);
        mutate({ ids: asking, to });
      }}
      onClose={() => setAsking(null)}
    />
  );
}

interface DialogProps {
  title: string;
  onChoose: (to: Assignee) => void;
  onClose: () => void;
}

function AssignDialog({ title, onChoose, onClose }: DialogProps) {
  const [typed, setTyped] = useState("");
  const people = peopleIn(useQuery(queries.summaries).data ?? []);
  return (
    <Dialog title={title} onClose={onClose}>
      <Autocomplete inputValue={typed} onInputChange={setTyped}>
        <TextField aria-label="A handle or an address" autoFocus>
          <Input
            className="palette-input"
            placeholder="A handle or an address"
            spellCheck={false}
          />
        </TextField>
        <Menu className="palette-menu" aria-label="Whom" autoFocus="first">
          {choicesFor(typed, people).map(({ key, label, to }) => (
            <MenuItem key={key} id={key} className="palette-item" onAction={() => onChoose(to)}>
              {label}
            </MenuItem>
          ))}
        </Menu>
      </Autocomplete>
    </Dialog>
  );
}
