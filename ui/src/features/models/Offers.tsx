import { useMutation } from "@tanstack/react-query";

import { engine, type ModelSetup, type Provider } from "../../api/generated";
import { Button } from "../../components/Button";
import { Section } from "../../components/Section";
import { showError } from "../../components/toasts";

interface Props {
  setup: ModelSetup;
  onAdd: (provider: Provider) => void;
}

/** Agents, keys and servers that this machine has. None is used until it is added. */
export function Offers({ setup, onAdd }: Props) {
  const find = useMutation({ mutationFn: engine.findModels, onError: showError });
  const isLocal = (provider: Provider) =>
    setup.presets.some((it) => it.provider === provider && it.kind === "local");
  const isAdded = (provider: Provider) =>
    setup.profiles.some((it) => it.profile.provider === provider);
  const servers = find.data?.offers.filter(
    ({ provider }) => isLocal(provider) && !isAdded(provider),
  );
  const offers = [...setup.offers, ...(servers ?? [])];
  return (
    <Section
      title="Found on this machine"
      aside={
        <Button name="find" busy={find.isPending} onClick={() => find.mutate()}>
          Look for local servers
        </Button>
      }
    >
      {offers.length > 0 && (
        <ul className="card offers">
          {offers.map(({ provider, sign, lacks }) => (
            <li key={provider}>
              <span>
                {sign} <span className="soft">{lacks}</span>
              </span>
              <Button
                name={`use-${provider}`}
                aria-label={`Use it: ${sign}`}
                onClick={() => onAdd(provider)}
              >
                Use it…
              </Button>
            </li>
          ))}
        </ul>
      )}
      {offers.length === 0 && (
        <p className="soft">No coding agent or key was found that is not in use.</p>
      )}
      {servers?.length === 0 && <p className="soft">No other server answers on its usual port.</p>}
    </Section>
  );
}
