import { useQuery } from "@tanstack/react-query";

import type { Setting } from "../../api/generated";
import { queries } from "../../api/queries";
import { Loaded } from "../../components/Loaded";
import { Disclosure, Section } from "../../components/Section";
import { DiskUse } from "./DiskUse";
import { Doctor } from "./Doctor";
import { SettingsForm } from "./SettingsForm";
import { StartAtLogin } from "./StartAtLogin";

/** Each title with the tables whose keys it holds. */
type Sections = Record<string, string[]>;

const EVERYDAY: Sections = {
  "Window and notifications": ["window"],
  "Limits on what models may spend": ["caps"],
  Team: ["team"],
};

const ADVANCED: Sections = {
  "How models are asked": ["model"],
  "Risk policy and weights": ["risk"],
  "Watching, observing and caches": ["watch", "landing", "disk"],
};

export function SettingsPage() {
  return (
    <div className="listing-item">
      <div className="item-body narrow">
        <StartAtLogin />
        <Loaded query={useQuery(queries.settings(null))} loading="Reading the settings">
          {(all) => (
            <>
              <Forms sections={EVERYDAY} all={all} />
              <Disclosure title="Advanced">
                <div className="stack">
                  <Forms sections={ADVANCED} all={all} />
                </div>
              </Disclosure>
            </>
          )}
        </Loaded>
        <DiskUse />
        <Doctor />
      </div>
    </div>
  );
}

function Forms({ sections, all }: { sections: Sections; all: Setting[] }) {
  return Object.entries(sections).map(([title, tables]) => (
    <Section key={title} title={title}>
      <div className="card">
        <SettingsForm
          path={null}
          settings={all.filter(({ key }) => tables.some((table) => key.startsWith(`${table}.`)))}
        />
      </div>
    </Section>
  ));
}
