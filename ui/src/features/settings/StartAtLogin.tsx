import { useMutation, useQuery } from "@tanstack/react-query";

import { engine } from "../../api/generated";
import { Section } from "../../components/Section";
import { showError } from "../../components/toasts";

export function StartAtLogin() {
  const hasTray = useQuery({ queryKey: ["tray"], queryFn: engine.hasTray }).data;
  const starts = useQuery({ queryKey: ["login"], queryFn: engine.startsAtLogin });
  const change = useMutation({
    mutationFn: engine.startAtLogin,
    onSuccess: () => starts.refetch(),
    onError: showError,
  });
  return (
    <Section title="In the background">
      <div className="card settings">
        <label className="field check whole">
          <input
            type="checkbox"
            name="startAtLogin"
            disabled={starts.isPending}
            checked={starts.data ?? false}
            onChange={({ target }) => change.mutate(target.checked)}
          />
          Start Darner when I log in
        </label>
        {hasTray === false && (
          <p className="soft whole">
            This desktop has no tray, so Darner stops watching when you close its window.
          </p>
        )}
      </div>
    </Section>
  );
}
