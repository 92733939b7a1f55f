import { ChartColumn, FlaskConical, Inbox, ScanSearch, Settings } from "lucide-react";
import { lazy, type ComponentType } from "react";

import type { ActionId } from "../actions/list";
import { QueuePage, WaitingCount } from "../features/queue/QueuePage";
import { SettingsPlace } from "../features/settings/SettingsPlace";
import { FailingCount } from "../features/sources/SourcesPage";
import type { Page } from "./route";

// They are large, and most starts never need them.
const EvaluationPage = lazy(async () => ({
  default: (await import("../features/evaluation/EvaluationPage")).EvaluationPage,
}));
const ReviewsPage = lazy(async () => ({
  default: (await import("../features/findings/ReviewsPage")).ReviewsPage,
}));
const InsightsPage = lazy(async () => ({
  default: (await import("../features/insights/InsightsPage")).InsightsPage,
}));

export type Place = "queue" | "reviews" | "insights" | "evaluation" | "settings";

interface Entry {
  label: string;
  action: ActionId;
  Icon: ComponentType;
  Screen: ComponentType;
  Count?: ComponentType;
}

export const PLACES: Record<Place, Entry> = {
  queue: {
    label: "Queue",
    action: "goToQueue",
    Icon: Inbox,
    Screen: QueuePage,
    Count: WaitingCount,
  },
  reviews: { label: "Reviews", action: "goToReviews", Icon: ScanSearch, Screen: ReviewsPage },
  insights: { label: "Insights", action: "goToInsights", Icon: ChartColumn, Screen: InsightsPage },
  evaluation: {
    label: "Evaluation",
    action: "goToEvaluation",
    Icon: FlaskConical,
    Screen: EvaluationPage,
  },
  settings: {
    label: "Settings",
    action: "goToSettings",
    Icon: Settings,
    Screen: SettingsPlace,
    Count: FailingCount,
  },
};

export const placeOf = (page: Page): Place =>
  page === "repositories" || page === "sources" || page === "models" ? "settings" : page;
