import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/theme.css";
import "./styles/base.css";
import "./components/button.css";
import "./components/feedback.css";
import "./components/dialog.css";
import "./components/section.css";
import "./components/listing.css";
import "./components/card.css";
import "./components/field.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { client } from "./api/client";
import { followEngine, onNotificationOpened, onWatcherFailure } from "./api/live";
import { queries } from "./api/queries";
import { applyListWidth } from "./components/Splitter";
import { showError } from "./components/toasts";
import { loadDrafts } from "./drafts";
import { acceptLogs } from "./features/import/importing";
import { App } from "./shell/App";
import { goTo } from "./shell/route";
import { applyTheme } from "./shell/theme";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");

applyTheme();
applyListWidth();
void acceptLogs();
void onWatcherFailure(showError);
void onNotificationOpened((id) => goTo("queue", id));
await followEngine();
// They travel while the shell is drawn. A failure shows in the queue.
client.query(queries.repositories).catch(() => undefined);
client.query(queries.summaries).catch(() => undefined);
loadDrafts().catch(() => undefined);
createRoot(root).render(
  <StrictMode>
    <QueryClientProvider client={client}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
