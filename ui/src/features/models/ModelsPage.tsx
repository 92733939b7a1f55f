import "./models.css";

import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine, type ModelSetup, type Role } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Empty } from "../../components/Empty";
import { SelectField } from "../../components/FormDialog";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Section } from "../../components/Section";
import { showError } from "../../components/toasts";
import { spent } from "../../text/format";
import { ROLES } from "../../text/words";
import { AddModelDialog } from "./AddModelDialog";
import { ProfileCard } from "./ProfileCard";
import { useSetupChange } from "./useSetupChange";

export function ModelsPage() {
  const [adding, setAdding] = useState(false);
  useAction("addModel", () => setAdding(true));
  return (
    <>
      <Loaded query={useQuery(queries.models)} loading="Reading the settings">
        {(setup) => <Models setup={setup} />}
      </Loaded>
      {adding && <AddModelDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function Models({ setup }: { setup: ModelSetup }) {
  if (setup.profiles.length === 0) {
    return (
      <Empty
        icon={<Cpu />}
        title="No model is set up"
        action={<ActionButton action="addModel" variant="primary" />}
      >
        Repairs use templates alone. A model is asked when they find nothing, and its patches meet
        the same gates.
      </Empty>
    );
  }
  return (
    <div className="listing-item">
      <ItemHeader title="Models" details={<span>Last 24 hours: {spent(setup.spent)}</span>}>
        <ActionButton action="addModel" />
      </ItemHeader>
      <div className="item-body narrow">
        {setup.profiles.map((named) => (
          <ProfileCard key={named.name} named={named} />
        ))}
        <Roles setup={setup} />
        <Prompts setup={setup} />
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
