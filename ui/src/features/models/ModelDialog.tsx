import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import {
  engine,
  type Effort,
  type NamedProfile,
  type Preset,
  type Profile,
  type Provider,
} from "../../api/generated";
import { queries } from "../../api/queries";
import { FormDialog, SelectField, TextField, type Entered } from "../../components/FormDialog";
import { Disclosure } from "../../components/Section";
import { listed } from "../../text/format";
import { EFFORTS, PROVIDER_KINDS } from "../../text/words";
import { testModel } from "./connection";
import { useSetupChange } from "./useSetupChange";

interface Props {
  /** The provider to offer first. */
  initial?: Provider;
  /** The profile to change, in place of adding one. */
  edited?: NamedProfile;
  onClose: () => void;
}

/** A provider and a key are enough. Every other field has the provider's usual value. */
export function ModelDialog({ initial = "openai", edited, onClose }: Props) {
  const { presets = [], profiles = [] } = useQuery(queries.models).data ?? {};
  const isTaken = (name: string) => profiles.some((it) => it.name === name);
  const [provider, setProvider] = useState(edited?.profile.provider ?? initial);
  const preset = presets.find((it) => it.provider === provider);
  const nameOf = (entered: Entered) => edited?.name ?? entered("name") ?? provider;
  const save = useSetupChange(async (entered: Entered) => {
    if (!edited && isTaken(nameOf(entered)))
      throw new Error(`A model is named ${nameOf(entered)} already. Give this one another name.`);
    return engine.saveProfile(
      nameOf(entered),
      {
        // What only settings.toml can set stays as it is.
        ...edited?.profile,
        provider,
        base_url: entered("url") ?? (provider === "openai" ? preset?.url : null),
        model: entered("model") ?? "",
        command: entered("command"),
        folders: listed(entered("folders")),
        variables: listed(entered("variables")),
        key_variable: entered("variable"),
        effort: entered("effort") as Effort | null,
        input_price: price(entered("input")),
        output_price: price(entered("output")),
      },
      entered("key"),
    );
  });
  return (
    <FormDialog
      title={edited ? `Edit ${edited.name}` : "Add a model"}
      submit={edited ? "Save and test" : "Add and test"}
      busy={save.isPending}
      error={save.error}
      onSubmit={(entered) =>
        save.mutate(entered, {
          onSuccess: () => {
            testModel(nameOf(entered));
            onClose();
          },
        })
      }
      onClose={onClose}
    >
      {!edited && preset && (
        <div className="field-pair">
          <SelectField
            name="provider"
            label="Provider"
            value={provider}
            onChange={({ target }) => setProvider(target.value as Provider)}
            autoFocus
          >
            {Object.entries(PROVIDER_KINDS).map(([kind, label]) => (
              <optgroup key={kind} label={label}>
                {presets
                  .filter((it) => it.kind === kind)
                  .map((it) => (
                    <option key={it.provider} value={it.provider}>
                      {it.provider === "openai" ? "OpenAI, or a compatible server" : it.title}
                    </option>
                  ))}
              </optgroup>
            ))}
          </SelectField>
          <TextField name="name" label="Your name for it" example={provider} />
        </div>
      )}
      {preset?.kind === "agent" && <AgentFields preset={preset} profile={edited?.profile} />}
      {/* The key keeps what was typed for one provider from going to the next. */}
      {preset && preset.kind !== "agent" && (
        <ServerFields key={provider} preset={preset} profile={edited?.profile} />
      )}
    </FormDialog>
  );
}

interface FieldsProps {
  preset: Preset;
  profile: Profile | undefined;
}

function AgentFields({ preset, profile }: FieldsProps) {
  return (
    <>
      <TextField
        name="command"
        initial={profile?.command}
        label="Command that starts it"
        example={preset.command ?? "my-agent --acp"}
      />
      <p className="soft">
        It runs in a sandbox, with its own login and a private copy of your code. It sees none of
        your other files.
      </p>
      <Disclosure title="What else it needs">
        <TextField
          name="folders"
          initial={profile?.folders?.join(", ")}
          label="Files and folders that it may read and change"
          example="~/.config/my-agent, ~/.aws"
        />
        <TextField
          name="variables"
          initial={profile?.variables?.join(", ")}
          label="Environment variables"
          example="AWS_PROFILE"
        />
      </Disclosure>
    </>
  );
}

function ServerFields({ preset: { url, model, kind, key_variable }, profile }: FieldsProps) {
  const usualKey = key_variable === null ? "Often none" : `Or leave it to ${key_variable}`;
  return (
    <>
      <TextField
        name="key"
        label="Key, for the keychain"
        example={profile?.key_in_keychain ? "Leave it empty to keep the stored key" : usualKey}
        secret
      />
      <TextField
        name="url"
        initial={profile?.base_url}
        label="Server"
        example={url ?? "https://NAME.openai.azure.com"}
      />
      <TextField
        name="model"
        initial={profile?.model}
        label="Model"
        example={
          model ?? (kind === "local" ? "The first that the server lists" : "Your deployment")
        }
      />
      <Disclosure title="Effort, prices and more">
        <div className="field-pair">
          <SelectField
            name="effort"
            label="Effort of its reasoning"
            defaultValue={profile?.effort ?? ""}
          >
            <option value="">The model’s own</option>
            {Object.entries(EFFORTS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </SelectField>
          <TextField
            name="variable"
            initial={profile?.key_variable}
            label="Variable that holds the key"
            example="MY_API_KEY"
          />
          <TextField
            name="input"
            initial={profile?.input_price?.toString()}
            label="$ for a million input tokens"
          />
          <TextField
            name="output"
            initial={profile?.output_price?.toString()}
            label="$ for a million output tokens"
          />
        </div>
      </Disclosure>
    </>
  );
}

function price(typed: string | null) {
  if (typed === null) return null;
  const value = Number(typed.replace(/^\p{Sc}|\p{Sc}$/u, ""));
  if (!Number.isFinite(value)) throw new Error(`"${typed}" is not a price. Write it as in 2.50.`);
  return value;
}
