import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { engine, type Abilities, type NamedProfile, type Profile } from "../../api/generated";
import { Button } from "../../components/Button";
import { Fact, Facts } from "../../components/Facts";
import { FormDialog } from "../../components/FormDialog";
import { ErrorNotice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { count, duration } from "../../text/format";
import { PROVIDERS } from "../../text/words";
import { useSetupChange } from "./useSetupChange";

export function ProfileCard({ named: { name, profile } }: { named: NamedProfile }) {
  const [removing, setRemoving] = useState(false);
  const test = useMutation({ mutationFn: () => engine.testModel(name) });
  const remove = useSetupChange(engine.removeProfile);
  return (
    <Section
      title={name}
      aside={
        <span className="profile-buttons">
          <Button variant="ghost" name="remove" onClick={() => setRemoving(true)}>
            Remove…
          </Button>
          <Button name="test" busy={test.isPending} onClick={() => test.mutate()}>
            Test the connection
          </Button>
        </span>
      }
    >
      <div className="card profile">
        <Facts>
          <Fact name="Model">{profile.model}</Fact>
          <Fact name="Server">
            {PROVIDERS[profile.provider]} <code>{profile.base_url}</code>
          </Fact>
          <Fact name="Key">{keyOf(profile)}</Fact>
          <Fact name="Price">
            {profile.input_price === null || profile.output_price === null
              ? "Not set, so only tokens and time are capped"
              : `${profile.input_price} in and ${profile.output_price} out, for a million tokens`}
          </Fact>
          {test.data && <Found abilities={test.data} />}
        </Facts>
      </div>
      {test.isError && <ErrorNotice error={test.error} />}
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

function Found({ abilities }: { abilities: Abilities }) {
  const { seconds, context_window, tools, fill_in, temperature, reasons, reports_usage } =
    abilities;
  return (
    <>
      <Fact name="Chat">
        Answered in {duration(seconds)}
        {reasons && ", with reasoning"}
      </Fact>
      <Fact name="Context">
        {context_window === null ? "Not stated" : count(context_window, "token")}
      </Fact>
      <Fact name="Tools">{tools ? "Yes" : "No, so the agent writes its calls as text"}</Fact>
      <Fact name="Fill-in">{fill_in ? "Yes" : "No"}</Fact>
      <Fact name="Temperature">{temperature ? "Taken" : "Refused, so none is sent"}</Fact>
      <Fact name="Usage">{reports_usage ? "Counted by the server" : "Estimated"}</Fact>
    </>
  );
}

function keyOf({ key_variable, key_in_keychain }: Profile) {
  if (key_variable !== null) return `From ${key_variable}`;
  return key_in_keychain ? "In the keychain" : "None stored";
}
