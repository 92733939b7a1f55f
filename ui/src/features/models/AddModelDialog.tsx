import { engine, type Provider } from "../../api/generated";
import { FormDialog, SelectField, TextField, type Entered } from "../../components/FormDialog";
import { PROVIDERS } from "../../text/words";
import { useSetupChange } from "./useSetupChange";

export function AddModelDialog({ onClose }: { onClose: () => void }) {
  const save = useSetupChange(async (entered: Entered) =>
    engine.saveProfile(
      entered("name") ?? "",
      {
        provider: entered("provider") as Provider,
        base_url: entered("url"),
        model: entered("model") ?? "",
        key_variable: entered("variable"),
        input_price: price(entered("input")),
        output_price: price(entered("output")),
      },
      entered("key"),
    ),
  );
  return (
    <FormDialog
      title="Add a model"
      submit="Add"
      busy={save.isPending}
      error={save.error}
      onSubmit={(entered) => save.mutate(entered, { onSuccess: onClose })}
      onClose={onClose}
    >
      <div className="field-pair">
        <TextField name="name" label="Your name for it" example="local" autoFocus />
        <SelectField name="provider" label="Protocol">
          {Object.entries(PROVIDERS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
      </div>
      <TextField
        name="url"
        label="Server; optional for Anthropic and Ollama"
        example="http://127.0.0.1:8080/v1"
      />
      <TextField name="model" label="Model" example="qwen2.5-coder" />
      <div className="field-pair">
        <TextField name="key" label="Key, for the keychain" secret />
        <TextField name="variable" label="Or the variable that holds it" example="MY_API_KEY" />
        <TextField name="input" label="Price of a million input tokens" />
        <TextField name="output" label="Price of a million output tokens" />
      </div>
    </FormDialog>
  );
}

function price(typed: string | null) {
  if (typed === null) return null;
  const value = Number(typed.replace(/^\p{Sc}|\p{Sc}$/u, ""));
  if (!Number.isFinite(value)) throw new Error(`"${typed}" is no price. Write it as in 2.50.`);
  return value;
}
