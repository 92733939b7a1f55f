import "./shell.css";

import { useQuery } from "@tanstack/react-query";
import { Suspense, useState } from "react";

import { HelpSheet } from "../actions/HelpSheet";
import { Palette } from "../actions/Palette";
import { useAction } from "../actions/registry";
import { useUndoAction } from "../actions/undo";
import { useKeyboard } from "../actions/useKeyboard";
import { queries } from "../api/queries";
import { CrashBoundary } from "../components/CrashBoundary";
import { Loaded, Loading } from "../components/Loaded";
import { ToastStack } from "../components/ToastStack";
import { ActivityDrawer } from "../features/activity/ActivityDrawer";
import { Importer } from "../features/import/Importer";
import { useAlarmToasts } from "../features/landed/useAlarmToasts";
import { ModelDialog } from "../features/models/ModelDialog";
import { AddRepositoryDialog } from "../features/repositories/AddRepository";
import { useSampleAction } from "../features/repositories/sample";
import { Welcome } from "../features/repositories/Welcome";
import { ConnectDialog } from "../features/sources/ConnectDialog";
import { placeOf, PLACES } from "./pages";
import { route } from "./route";
import { followSystemTheme, toggleTheme } from "./theme";
import { TopBar } from "./TopBar";
import { useNavigation } from "./useNavigation";

const WITHOUT_A_REPOSITORY = ["evaluation", "settings"];

export function App() {
  const place = placeOf(route.useValue().page);
  const { Screen } = PLACES[place];
  const repositories = useQuery(queries.repositories);
  const [dialog, setDialog] = useState<"palette" | "help" | "add" | "connect" | "model" | null>(
    null,
  );
  const close = () => setDialog(null);

  useKeyboard();
  useSampleAction();
  useUndoAction();
  useNavigation();
  useAlarmToasts();
  useAction("addModel", () => setDialog("model"));
  useAction("palette", () => setDialog("palette"));
  useAction("help", () => setDialog("help"));
  useAction("addRepository", () => setDialog("add"));
  useAction("connectSource", () => setDialog("connect"), Boolean(repositories.data?.length));
  useAction("toggleTheme", toggleTheme);
  useAction("systemTheme", followSystemTheme);

  return (
    <div className="app">
      <TopBar />
      <div className="workspace">
        <main>
          <CrashBoundary key={place}>
            <Loaded query={repositories} loading="Opening Darner">
              {(known) =>
                known.length === 0 && !WITHOUT_A_REPOSITORY.includes(place) ? (
                  <Welcome />
                ) : (
                  <Suspense fallback={<Loading>Opening the page</Loading>}>
                    <Screen />
                  </Suspense>
                )
              }
            </Loaded>
          </CrashBoundary>
        </main>
        <ActivityDrawer />
      </div>
      {dialog === "palette" && <Palette onClose={close} />}
      {dialog === "help" && <HelpSheet onClose={close} />}
      {dialog === "add" && <AddRepositoryDialog onClose={close} />}
      {dialog === "connect" && <ConnectDialog onClose={close} />}
      {dialog === "model" && <ModelDialog onClose={close} />}
      <Importer />
      <ToastStack />
    </div>
  );
}
