import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Defect, Signal } from "../../api/generated";
import { queries } from "../../api/queries";
import { Bullets } from "../../components/Bullets";
import { FormDialog, NumberField } from "../../components/FormDialog";
import { ToneIcon } from "../../components/Status";
import { TextDialog } from "../../components/TextDialog";
import { showError } from "../../components/toasts";
import { count, duration } from "../../text/format";
import { startRepair } from "../activity/repairs";
import { startWriting } from "../editor/sessions";

const LEAST_MINUTES = 10;

function sentenceFor({
  status,
  reproduction,
  search,
  candidates,
  failure,
  awaits_pull,
}: Defect): [string, string] {
  if (awaits_pull)
    return [
      "A teammate has a patch",
      "It is for code that you have not pulled. Pull, and then sync.",
    ];
  if (status === "needs_review") return ["No patch is verified", "You can look for a better one."];
  if (candidates.some(({ decision }) => decision !== null))
    return ["No patch is left", "The patches so far were rejected or reverted."];
  switch (reproduction) {
    case "not_run":
      return ["Not tried yet", "Darner has not run this failure here."];
    case "flaky":
      return ["Flaky", "The test sometimes passes with no change, so no patch can be proven."];
    case "environmental":
      return ["Not a fault of the code", "The tests lack something in the sandbox."];
    case "already_fixed":
      return ["Already fixed", "It no longer fails on the latest files."];
    case "not_reproduced":
      return [
        "Not reproduced",
        failure?.kind === "crash"
          ? "No test shows this crash, so no patch can be proven yet."
          : "It does not fail here, so no patch can be proven.",
      ];
    case "real": {
      const { tried, seconds, removed_failure, broke_other_tests } = search;
      const effort =
        tried === 0
          ? "No candidate was tried."
          : `Darner tried ${count(tried, "candidate")} in ${duration(seconds)}.`;
      const near =
        removed_failure > 0
          ? ` ${removed_failure} removed the failure, and ${broke_other_tests} of those broke other tests.`
          : "";
      return ["No fix found", effort + near];
    }
  }
}

/** For a defect with no patch to decide on: why, and each way to go on. */
export function NextSteps({ defect, isBusy }: { defect: Defect; isBusy: boolean }) {
  const { id, repository, reproduction, search, failure } = defect;
  const [dialog, setDialog] = useState<"hint" | "reproducer" | "longer" | null>(null);
  const close = () => setDialog(null);
  const hasModel = Boolean(useQuery(queries.models).data?.profiles.length);
  const isReal = reproduction === "real";
  const canRun = !isBusy && failure !== null;
  useAction("writePatch", () => void startWriting(defect).catch(showError));
  useAction("giveHint", () => setDialog("hint"), canRun && hasModel);
  useAction("giveReproducer", () => setDialog("reproducer"), canRun);
  useAction("searchLonger", () => setDialog("longer"), canRun);
  function repair(signal: Partial<Signal>) {
    close();
    startRepair(repository.path, { defect: id, ...signal });
  }
  const [word, why] = sentenceFor(defect);
  const textDialog = { submit: "Repair again", busy: false, error: null, onClose: close };

  return (
    <section className="assessment" data-tone="warning" aria-label="Next steps">
      <ToneIcon tone="warning" />
      <div>
        <p className="sentence">
          <strong className="tone-warning">{word}.</strong> {why}
        </p>
        <Bullets>{search.notes}</Bullets>
        <div className="button-row">
          <ActionButton action="writePatch" />
          {hasModel ? (
            <ActionButton action="giveHint" disabled={!canRun} />
          ) : (
            <ActionButton action="addModel" />
          )}
          {isReal ? (
            <ActionButton action="searchLonger" disabled={!canRun} />
          ) : (
            <ActionButton action="giveReproducer" disabled={!canRun} />
          )}
          {!isReal && <ActionButton action="allow">Allow a file or a port…</ActionButton>}
          {reproduction === "environmental" && <ActionButton action="prepare" disabled={!canRun} />}
          <ActionButton action="startRepair" disabled={!canRun}>
            Repair again
          </ActionButton>
        </div>
      </div>
      {dialog === "hint" && (
        <TextDialog
          {...textDialog}
          title="Give the model a hint"
          name="hint"
          placeholder="The rounding in Cart.total is wrong"
          onSubmit={(hint) => repair({ hint })}
        >
          Say where the cause is, or what the fix should do. Darner then searches again.
        </TextDialog>
      )}
      {dialog === "reproducer" && (
        <TextDialog
          {...textDialog}
          title="Give a command that reproduces it"
          name="command"
          placeholder="python3 -m shop.checkout --empty-cart"
          onSubmit={(repro) => repair({ repro })}
        >
          It must fail while the defect is there, and succeed once it is fixed. It runs in the
          sandbox.
        </TextDialog>
      )}
      {dialog === "longer" && (
        <FormDialog
          title="Search longer"
          submit="Search"
          onClose={close}
          onSubmit={(entered) => repair({ budget: Number(entered("minutes")) * 60 })}
        >
          <NumberField
            name="minutes"
            label="Minutes at most"
            required
            autoFocus
            max={1440}
            defaultValue={Math.max(LEAST_MINUTES, Math.ceil((search.seconds * 4) / 60))}
          />
        </FormDialog>
      )}
    </section>
  );
}
