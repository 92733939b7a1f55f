import "./settings.css";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { client } from "../../api/client";
import { engine, type Setting } from "../../api/generated";
import { Button } from "../../components/Button";
import { ErrorNotice } from "../../components/Notice";
import { showToast } from "../../components/toasts";

interface Props {
  /** The repository's, for its commands. */
  path: string | null;
  settings: Setting[];
  onSaved?: () => void;
}

/** No further than needed, so that the field at fault stays in view. */
const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** An empty field means the default, which it shows. */
export function SettingsForm({ path, settings, onSaved }: Props) {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const save = useMutation({
    mutationFn: () =>
      engine.configure(
        path,
        Object.fromEntries(Object.entries(typed).map(([key, text]) => [key, text.trim() || null])),
      ),
    onSuccess: async () => {
      // Risk, staleness and what is detected all follow from settings.
      await client.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "disk" });
      setTyped({});
      showToast({ tone: "good", title: "Saved" });
      onSaved?.();
    },
  });
  const isChanged = Object.keys(typed).length > 0;
  return (
    <form
      className="settings"
      onSubmit={(event) => {
        event.preventDefault();
        if (isChanged) save.mutate();
      }}
    >
      {settings.map(({ key, label, kind, value, default: usual }) => {
        const change = (text: string) => setTyped({ ...typed, [key]: text });
        return kind === "switch" ? (
          <label key={key} className="field check whole">
            <input
              type="checkbox"
              name={key}
              checked={(typed[key] ?? value ?? usual) === "true"}
              onChange={({ target }) => change(String(target.checked))}
            />
            {label}
          </label>
        ) : (
          <label key={key} className={`field ${kind === "text" || kind === "list" ? "whole" : ""}`}>
            {label}
            <input
              name={key}
              className="mono"
              placeholder={value === "" ? "None" : usual}
              autoComplete="off"
              spellCheck={false}
              value={typed[key] ?? value ?? ""}
              onChange={({ target }) => change(target.value)}
            />
          </label>
        );
      })}
      {save.isError && (
        <div className="whole" ref={reveal}>
          <ErrorNotice error={save.error} />
        </div>
      )}
      {isChanged && (
        <footer className="whole">
          <Button
            onClick={() => {
              setTyped({});
              save.reset();
            }}
          >
            Discard
          </Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            Save
          </Button>
        </footer>
      )}
    </form>
  );
}
