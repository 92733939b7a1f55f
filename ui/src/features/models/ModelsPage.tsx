import "./models.css";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { engine, type ModelSetup, type Provider, type Role } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { SelectField } from "../../components/FormDialog";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Notice } from "../../components/Notice";
import { Disclosure, Section } from "../../components/Section";
import { showError } from "../../components/toasts";
import { spent } from "../../text/format";
import { ROLES } from "../../text/words";
import { ModelDialog } from "./ModelDialog";
import { Offers } from "./Offers";
import { ProfileCard } from "./ProfileCard";
import { useSetupChange } from "./useSetupChange";

export function ModelsPage() {
  const [adding, setAdding] = useState<Provider | null>(null);
  return (
    <Loaded query={useQuery(queries.models)} loading="Reading the settings">
      {(setup) => (
        <>
          <Models setup={setup} onAdd={setAdding} />
          {adding && <ModelDialog initial={adding} onClose={() => setAdding(null)} />}
        </>
      )}
    </Loaded>
  );
}

function Models({ setup, onAdd }: { setup: ModelSetup; onAdd: (provider: Provider) => void }) {
  const isEmpty = setup.profiles.length === 0;
  return (
    <div className="listing-item">
      <ItemHeader title="Models" details={<span>Last 24 hours: {spent(setup.spent)}</span>}>
        <ActionButton action="addModel" variant={isEmpty ? "primary" : undefined} />
      </ItemHeader>
      <div className="item-body narrow">
        {isEmpty && (
          <Notice tone="attention" title="No model is set up">
            Without one, Darner can only try simple edits from its templates. A model or your own
            coding agent fixes far more, and its patches are checked in the same way.
          </Notice>
        )}
        {setup.profiles.map((named) => (
          <ProfileCard
            key={named.name}
            named={named}
            preset={setup.presets.find((it) => it.provider === named.profile.provider)}
          />
        ))}
        <Offers setup={setup} onAdd={onAdd} />
        {!isEmpty && (
          <Disclosure title="Advanced">
            <div className="stack">
              <Roles setup={setup} />
              <Prompts setup={setup} />
            </div>
          </Disclosure>
        )}
      </div>
    </div>
  );
}

function Roles({ setup: { profiles } }: { setup: ModelSetup }) {
  const assign = useSetupChange(([role, name]: [Role, string]) =>
    engine.assignRole(role, name || null),
  );
  return (
    <Section title="Roles">
      <div className="roles">
        {(Object.keys(ROLES) as Role[]).map((role) => (
          <SelectField
            key={role}
            name={role}
            label={ROLES[role]}
            value={profiles.find(({ roles }) => roles.includes(role))?.name ?? ""}
            onChange={({ target }) => assign.mutate([role, target.value], { onError: showError })}
          >
            <option value="">
              {role === "tidy" || role === "default" ? "None" : "As the default"}
            </option>
            {profiles.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </SelectField>
        ))}
      </div>
    </Section>
  );
}

function Prompts({ setup: { prompts } }: { setup: ModelSetup }) {
  const override = useSetupChange(engine.overridePrompt);
  return (
    <Section title="Prompts">
      <ul className="card prompts">
        {prompts.map(({ name, purpose, version, file }) => (
          <li key={name}>
            <code>{version}</code>
            <span className="soft truncate prompt-purpose">{purpose}</span>
            {file === null ? (
              <Button
                variant="ghost"
                aria-label={`Make a copy to edit: ${name}`}
                onClick={() => override.mutate(name, { onError: showError })}
              >
                Make a copy to edit
              </Button>
            ) : (
              <span className="row-note truncate">{file}</span>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
