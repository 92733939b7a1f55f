import { useState } from "react";

import { useAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { startRun } from "../activity/repairs";
import { AllowDialog } from "./AllowDialog";
import { CommandsDialog } from "./RepositorySettings";
import { RunDialog } from "./RunDialog";

/** Binds the actions that get a repository's tests to run, on its page and beside its defects. */
export function RepositoryActions({ path, isBusy }: { path: string; isBusy: boolean }) {
  const [dialog, setDialog] = useState<"run" | "allow" | "commands" | null>(null);
  const close = () => setDialog(null);
  useAction("runWithOptions", () => setDialog("run"), !isBusy);
  useAction(
    "prepare",
    () =>
      startRun(path, async () => {
        await engine.prepare(path);
        return ["The dependencies are ready.", []];
      }),
    !isBusy,
  );
  useAction("allow", () => setDialog("allow"));
  useAction("setCommands", () => setDialog("commands"));
  return (
    <>
      {dialog === "commands" && <CommandsDialog path={path} onClose={close} />}
      {dialog === "run" && <RunDialog path={path} onClose={close} />}
      {dialog === "allow" && <AllowDialog path={path} onClose={close} />}
    </>
  );
}
