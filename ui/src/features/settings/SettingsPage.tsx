import { useQuery } from "@tanstack/react-query";

import { queries } from "../../api/queries";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Section } from "../../components/Section";
import { goTo, type Page } from "../../shell/route";
import { DiskUse } from "./DiskUse";
import { Doctor } from "./Doctor";
import { SettingsForm } from "./SettingsForm";

const PAGES: [Page, string, string][] = [
  ["repositories", "Repositories", "Test commands, sandbox and auto-merge"],
  ["models", "Models", "Servers, keys, roles and a connection test"],
  ["sources", "Sources", "Commits, logs, GitHub, GitLab and Sentry"],
];

/** Each with the tables whose keys it holds. */
const SECTIONS = {
  "Models and their budgets": ["model", "caps"],
  "Risk policy and team": ["risk", "team"],
  "Watcher and caches": ["watch", "disk"],
  "Observation, notifications and editor": ["landing", "window"],
};

export function SettingsPage() {
  return (
    <div className="listing-item">
      <ItemHeader title="Settings" details={<span>An empty field has its default</span>} />
      <div className="item-body narrow">
        <ul className="card links">
          {PAGES.map(([page, name, note]) => (
            <li key={page}>
              <button type="button" onClick={() => goTo(page)}>
                <span className="row-title">{name}</span>
                <span className="row-note">{note}</span>
              </button>
            </li>
          ))}
        </ul>
        <Loaded query={useQuery(queries.settings(null))} loading="Reading the settings">
          {(all) =>
            Object.entries(SECTIONS).map(([title, tables]) => (
              <Section key={title} title={title}>
                <div className="card">
                  <SettingsForm
                    path={null}
                    settings={all.filter(({ key }) =>
                      tables.some((table) => key.startsWith(`${table}.`)),
                    )}
                  />
                </div>
              </Section>
            ))
          }
        </Loaded>
        <DiskUse />
        <Doctor />
      </div>
    </div>
  );
}
