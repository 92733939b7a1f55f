import { useQuery } from "@tanstack/react-query";
import type { ComponentType } from "react";

import { ActionButton } from "../../actions/ActionButton";
import type { ActionId } from "../../actions/list";
import { queries } from "../../api/queries";
import { CrashBoundary } from "../../components/CrashBoundary";
import { route, type SettingsPage as Page } from "../../shell/route";
import { ModelsPage } from "../models/ModelsPage";
import { RepositoriesPage } from "../repositories/RepositoriesPage";
import { Welcome } from "../repositories/Welcome";
import { FailingCount, SourcesPage } from "../sources/SourcesPage";
import { SettingsPage } from "./SettingsPage";

const PAGES: Record<Page, { label: string; action: ActionId; Screen: ComponentType }> = {
  settings: { label: "General", action: "goToSettings", Screen: SettingsPage },
  repositories: { label: "Repositories", action: "goToRepositories", Screen: RepositoriesPage },
  sources: { label: "Sources", action: "goToSources", Screen: SourcesPage },
  models: { label: "Models", action: "goToModels", Screen: ModelsPage },
};

export function SettingsPlace() {
  const page = route.useValue().page as Page;
  const { Screen } = PAGES[page];
  const lacksRepository =
    useQuery(queries.repositories).data?.length === 0 &&
    (page === "repositories" || page === "sources");
  return (
    <div className="place">
      <header className="view-bar">
        <nav aria-label="Settings">
          {Object.entries(PAGES).map(([own, { label, action }]) => (
            <ActionButton
              key={own}
              action={action}
              className="view-tab"
              showKeys={false}
              aria-current={own === page}
            >
              {label} {own === "sources" && <FailingCount />}
            </ActionButton>
          ))}
        </nav>
      </header>
      <CrashBoundary key={page}>{lacksRepository ? <Welcome /> : <Screen />}</CrashBoundary>
    </div>
  );
}
