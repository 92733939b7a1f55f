import "./repositories.css";

import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";

import { client } from "../../api/client";
import { engine } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice } from "../../components/Notice";
import { showError } from "../../components/toasts";
import { goTo } from "../../shell/route";

export function AddRepositoryForm({ onAdded }: { onAdded?: () => void }) {
  const fieldId = useId();
  const [path, setPath] = useState("");
  const add = useMutation({
    mutationFn: engine.addRepository,
    onSuccess: async (repository) => {
      // The repository's page shows its result, or its error.
      client.query(queries.trial(repository.path)).catch(() => undefined);
      await refresh();
      goTo("repositories", repository.path);
      onAdded?.();
    },
  });
  const browse = useMutation({
    mutationFn: () => engine.pickFolder("Add a repository"),
    onSuccess: (picked) => {
      if (picked === null) return;
      setPath(picked);
      add.mutate(picked);
    },
    onError: showError,
  });

  return (
    <form
      className="add-repository"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate(path.trim());
      }}
    >
      <label htmlFor={fieldId}>Folder of a git repository</label>
      <div className="field-row">
        <input
          id={fieldId}
          name="path"
          className="mono"
          placeholder="/path/to/project"
          autoFocus
          autoComplete="off"
          spellCheck={false}
          value={path}
          onChange={(event) => setPath(event.target.value)}
        />
        <Button disabled={browse.isPending} onClick={() => browse.mutate()}>
          Browse…
        </Button>
        <Button type="submit" variant="primary" busy={add.isPending} disabled={!path.trim()}>
          Add
        </Button>
      </div>
      {add.isError && <ErrorNotice error={add.error} />}
    </form>
  );
}

export function AddRepositoryDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Add a repository" onClose={onClose}>
      <div className="dialog-form">
        <AddRepositoryForm onAdded={onClose} />
      </div>
    </Dialog>
  );
}
