import { useMutation, useQuery } from "@tanstack/react-query";

import { engine } from "../../api/generated";
import { refresh } from "../../api/live";
import { queries } from "../../api/queries";
import { Dialog } from "../../components/Dialog";
import { FormDialog } from "../../components/FormDialog";
import { Loaded } from "../../components/Loaded";
import { folderName } from "../../text/format";
import { SettingsForm } from "../settings/SettingsForm";

interface Props {
  path: string;
  onClose: () => void;
}

export function CommandsDialog({ path, onClose }: Props) {
  return (
    <Dialog title={`Tests of ${folderName(path)}`} onClose={onClose}>
      <div className="dialog-form">
        <p className="soft">
          These are kept in your own settings, and come before what is detected or stands in
          darner.toml. Empty a field to go back to that.
        </p>
        <Loaded query={useQuery(queries.settings(path))} loading="Reading the settings">
          {(all) => (
            <SettingsForm
              path={path}
              settings={all.filter(({ key }) => key.startsWith("commands."))}
              onSaved={onClose}
            />
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}

export function RemoveDialog({ path, onClose }: Props) {
  const remove = useMutation({
    mutationFn: () => engine.removeRepository(path),
    onSuccess: refresh,
  });
  return (
    <FormDialog
      title={`Remove ${folderName(path)}?`}
      submit="Remove"
      busy={remove.isPending}
      error={remove.error}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>
        Its sources are disconnected and their tokens deleted. Its repairs stop, auto-merge goes
        off, and its defects leave the queue. Its caches are deleted, and the snapshots that no
        decision needs. Your files are not touched. Its decisions still count, and adding it again
        brings its defects back.
      </p>
    </FormDialog>
  );
}
