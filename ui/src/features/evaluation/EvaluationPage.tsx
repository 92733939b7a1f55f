import "./evaluation.css";

import { useQuery } from "@tanstack/react-query";
import { useState, type ComponentType } from "react";

import { ActionButton } from "../../actions/ActionButton";
import type { ActionId } from "../../actions/list";
import { useAction } from "../../actions/registry";
import { queries } from "../../api/queries";
import { CrashBoundary } from "../../components/CrashBoundary";
import { AddFixDialog } from "./cases/AddFixDialog";
import { CasesView } from "./cases/CasesView";
import { ExportDialog, ImportDialog } from "./cases/Exchange";
import { MineDialog, MiningNotice, useIsMining } from "./cases/Mining";
import { ReviewCasesView } from "./cases/ReviewCasesView";
import { SampleView } from "./cases/SampleView";
import { SplitsView } from "./cases/SplitsView";
import { PromptsView } from "./prompts/PromptsView";
import { MergeDialog } from "./runs/ResultFiles";
import { RunsView } from "./runs/RunsView";
import { StartDialog } from "./runs/StartDialog";
import { place, show, type View } from "./view";

const VIEWS: Record<View, { label: string; action: ActionId; Screen: ComponentType }> = {
  cases: { label: "Cases", action: "showCases", Screen: CasesView },
  sample: { label: "Check the sample", action: "showSample", Screen: SampleView },
  splits: { label: "Splits", action: "showSplits", Screen: SplitsView },
  runs: { label: "Runs", action: "showEvals", Screen: RunsView },
  prompts: { label: "Prompts", action: "showPrompts", Screen: PromptsView },
  reviewCases: { label: "Review cases", action: "showReviewCases", Screen: ReviewCasesView },
};

const DIALOGS = {
  mine: MineDialog,
  addCase: AddFixDialog,
  importCases: ImportDialog,
  exportCases: ExportDialog,
  startEval: StartDialog,
  mergeEvals: MergeDialog,
};

export function EvaluationPage() {
  const { view } = place.useValue();
  const { Screen } = VIEWS[view];
  const [dialog, setDialog] = useState<keyof typeof DIALOGS | null>(null);
  const Dialog = dialog && DIALOGS[dialog];
  const hasRepository = Boolean(useQuery(queries.repositories).data?.length);
  const canMine = !useIsMining() && hasRepository;

  useAction("mine", () => setDialog("mine"), canMine);
  useAction("addCase", () => setDialog("addCase"), hasRepository);
  useAction("importCases", () => setDialog("importCases"));
  useAction("exportCases", () => setDialog("exportCases"));
  useAction("startEval", () => setDialog("startEval"));
  useAction("mergeEvals", () => setDialog("mergeEvals"));

  return (
    <div className="evaluation">
      <header className="view-bar">
        <nav aria-label="Evaluation">
          {(Object.keys(VIEWS) as View[]).map((own) => (
            <ViewTab key={own} view={own} current={own === view} />
          ))}
        </nav>
        {view === "cases" && (
          <>
            <ActionButton action="mine" variant="ghost" showKeys={false} disabled={!canMine}>
              Find fixes…
            </ActionButton>
            <ActionButton action="addCase" variant="ghost" disabled={!hasRepository} />
          </>
        )}
        {(view === "cases" || view === "reviewCases") && (
          <>
            <ActionButton action="importCases" variant="ghost">
              Import…
            </ActionButton>
            <ActionButton action="exportCases" variant="ghost">
              Export…
            </ActionButton>
          </>
        )}
        {view === "runs" && (
          <ActionButton action="mergeEvals" variant="ghost">
            Merge files…
          </ActionButton>
        )}
        <ActionButton action="startEval" />
      </header>
      <MiningNotice />
      <CrashBoundary key={view}>
        <Screen />
      </CrashBoundary>
      {Dialog && <Dialog onClose={() => setDialog((open) => (open === dialog ? null : open))} />}
    </div>
  );
}

function ViewTab({ view, current }: { view: View; current: boolean }) {
  const { label, action } = VIEWS[view];
  useAction(action, () => show(view));
  return (
    <ActionButton action={action} className="view-tab" showKeys={false} aria-current={current}>
      {label}
    </ActionButton>
  );
}
