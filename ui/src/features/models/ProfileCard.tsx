import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import {
  engine,
  type Abilities,
  type NamedProfile,
  type Preset,
  type Profile,
} from "../../api/generated";
import { Button } from "../../components/Button";
import { Fact, Facts } from "../../components/Facts";
import { FormDialog } from "../../components/FormDialog";
import { ErrorNotice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { count, duration } from "../../text/format";
import { EFFORTS } from "../../text/words";
import { connectionTest, testModel } from "./connection";
import { ModelDialog } from "./ModelDialog";
import { useSetupChange } from "./useSetupChange";

interface Props {
  named: NamedProfile;
  preset: Preset | undefined;
}

export function ProfileCard({ named, preset }: Props) {
  const { name, profile } = named;
  const [removing, setRemoving] = useState(false);
  const [editing, setEditing] = useState(false);
  const test = useQuery(connectionTest(name));
  const remove = useSetupChange(engine.removeProfile);
  return (
    <Section
      title={name}
      aside={
        <span className="profile-buttons">
          <Button variant="ghost" name="remove" onClick={() => setRemoving(true)}>
            Remove…
          </Button>
          <Button variant="ghost" name="edit" onClick={() => setEditing(true)}>
            Edit…
          </Button>
          <Button name="test" busy={test.isFetching} onClick={() => testModel(name)}>
            Test the connection
          </Button>
        </span>
      }
    >
      <div className="card profile">
        <Facts>
          {preset?.kind === "agent" ? (
            <>
              <Fact name="Agent">
                {preset.title} <code>{profile.command ?? preset.command}</code>
              </Fact>
              <Fact name="Sees">{accessOf(profile)}</Fact>
            </>
          ) : (
            <ServerFacts named={named} preset={preset} />
          )}
          {test.isSuccess && !test.isFetching && <Found abilities={test.data} />}
        </Facts>
      </div>
      {test.isError && !test.isFetching && <ErrorNotice error={test.error} />}
      {editing && <ModelDialog edited={named} onClose={() => setEditing(false)} />}
      {removing && (
        <FormDialog
          title={`Remove ${name}?`}
          submit="Remove"
          busy={remove.isPending}
          error={remove.error}
          onSubmit={() => remove.mutate(name)}
          onClose={() => setRemoving(false)}
        >
          <p className="soft">
            Its key leaves the keychain, unless another profile uses the same server.
          </p>
        </FormDialog>
      )}
    </Section>
  );
}

function ServerFacts({ named: { profile, prices }, preset }: Props) {
  const url = profile.base_url ?? preset?.url;
  const isUsual = url === preset?.url;
  return (
    <>
      <Fact name="Model">
        {profile.model}
        {profile.effort !== null && `, with effort: ${EFFORTS[profile.effort].toLowerCase()}`}
      </Fact>
      <Fact name="Server">
        {(isUsual || profile.provider !== "openai") && preset?.title} <code>{url}</code>
      </Fact>
      <Fact name="Key">{keyOf(profile, isUsual ? preset?.key_variable : null)}</Fact>
      <Fact name="Price">
        {prices === null
          ? "Not known, so only tokens and time are capped"
          : `$${prices.input} for a million input tokens, $${prices.output} for a million output tokens`}
      </Fact>
    </>
  );
}

function Found({ abilities }: { abilities: Abilities }) {
  const { seconds, context_window, tools, fill_in, temperature, reasons, reports_usage } =
    abilities;
  if (abilities.is_agent) return <Fact name="Chat">Answered in {duration(seconds)}</Fact>;
  return (
    <>
      <Fact name="Chat">
        Answered in {duration(seconds)}
        {reasons && ", with reasoning"}
      </Fact>
      <Fact name="Context">
        {context_window === null ? "Not stated" : count(context_window, "token")}
      </Fact>
      <Fact name="Tools">
        {tools ? "It can call tools" : "It cannot call tools, so it writes its calls as text"}
      </Fact>
      <Fact name="Fills in code">{fill_in ? "Yes" : "No"}</Fact>
      <Fact name="Temperature">{temperature ? "Can be set" : "Cannot be set"}</Fact>
      <Fact name="Tokens">{reports_usage ? "Counted by the server" : "Estimated"}</Fact>
      {abilities.fallbacks.map((fallback) => (
        <Fact key={fallback} name="Fallback">
          {fallback}
        </Fact>
      ))}
    </>
  );
}

function accessOf({ provider, sandbox, folders, variables }: Profile) {
  if (sandbox === false) return "All of your files, since its sandbox is off";
  const login = provider === "acp" ? [] : ["its own login"];
  return ["A private copy of the code", ...login, ...(folders ?? []), ...(variables ?? [])].join(
    ", ",
  );
}

function keyOf({ key_variable, key_in_keychain }: Profile, usual: string | null | undefined) {
  if (key_variable !== null) return `From ${key_variable}`;
  if (key_in_keychain) return "In the keychain";
  return usual ? `From ${usual}` : "None stored";
}
