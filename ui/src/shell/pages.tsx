import { Activity, FolderGit2, Inbox } from "lucide-react";
import type { ComponentType } from "react";

import type { ActionId } from "../actions/list";
import { ActivityPage, RunningCount } from "../features/activity/ActivityPage";
import { QueuePage, WaitingCount } from "../features/queue/QueuePage";
import { RepositoriesPage } from "../features/repositories/RepositoriesPage";
import type { Page } from "./route";

interface Entry {
  label: string;
  action: ActionId;
  Icon: ComponentType;
  Screen: ComponentType;
  Count?: ComponentType;
}

export const PAGES: Record<Page, Entry> = {
  queue: {
    label: "Queue",
    action: "goToQueue",
    Icon: Inbox,
    Screen: QueuePage,
    Count: WaitingCount,
  },
  activity: {
    label: "Activity",
    action: "goToActivity",
    Icon: Activity,
    Screen: ActivityPage,
    Count: RunningCount,
  },
  repositories: {
    label: "Repositories",
    action: "goToRepositories",
    Icon: FolderGit2,
    Screen: RepositoriesPage,
  },
};
