import { useEffect } from "react";

import { useAction } from "../actions/registry";
import { isDialogOpen } from "../actions/useKeyboard";
import { engine } from "../api/generated";
import { showError } from "../components/toasts";
import { showLanded } from "../features/queue/view";
import { goTo, step, trail } from "./route";

/** By the numbers of the mouse's side buttons. */
const DIRECTIONS: Partial<Record<number, "back" | "forward">> = { 3: "back", 4: "forward" };

/** The ways to go elsewhere that have no tab in the top bar. */
export function useNavigation() {
  const { back, forward } = trail.useValue();
  useAction("back", () => step("back"), back.length > 0);
  useAction("forward", () => step("forward"), forward.length > 0);
  useAction("showLanded", showLanded);
  useAction("goToRepositories", () => goTo("repositories"));
  useAction("goToSources", () => goTo("sources"));
  useAction("goToModels", () => goTo("models"));
  useAction("closeWindow", () => void engine.closeWindow().catch(showError));
  useAction("quit", () => void engine.quit().catch(showError));
  useEffect(() => {
    function onButton({ button }: MouseEvent) {
      const direction = DIRECTIONS[button];
      if (direction && !isDialogOpen()) step(direction);
    }
    window.addEventListener("mouseup", onButton);
    return () => window.removeEventListener("mouseup", onButton);
  }, []);
}
