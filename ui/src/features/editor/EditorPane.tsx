import "./editor.css";

import { useIsMutating, useMutation } from "@tanstack/react-query";
import { useCallback } from "react";

import { IS_MAC } from "../../actions/chords";
import { runAction, useOverridingAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { refresh } from "../../api/live";
import { Button } from "../../components/Button";
import { Section } from "../../components/Section";
import { showError, showToast } from "../../components/toasts";
import { VERDICTS } from "../../text/words";
import { lastVersion, sessions, stopEditing } from "./sessions";
import type { Workbench } from "./Workbench";

interface Props {
  /** The candidate's, or the defect's. */
  id: string;
  bench: Workbench;
}

export function EditorPane({ id, bench }: Props) {
  const { path, paths, hint } = bench.shown.useValue();
  const mutationKey = ["edit", id];
  const prove = useMutation({
    mutationKey,
    mutationFn: (drafts: ReturnType<Workbench["drafts"]>) => engine.editFiles(id, drafts),
    onSuccess: async ({ id: version, verdict, detail }, proven) => {
      const { word, tone } = VERDICTS[verdict];
      showToast({ tone, title: `New proof: ${word.toLowerCase()}`, body: detail });
      await refresh();
      // What was typed during the proof is not in it.
      if (JSON.stringify(sessions.get()[id]?.drafts()) !== JSON.stringify(proven)) return;
      stopEditing(id);
      lastVersion.set(version);
    },
    onError: showError,
  });
  const isProving = useIsMutating({ mutationKey }) > 0;
  useOverridingAction("proveAgain", () => isProving || prove.mutate(bench.drafts()));
  useOverridingAction("undo", () => bench.undo());
  const mount = useCallback(
    (element: HTMLElement | null) => {
      element?.append(bench.view.dom);
      if (element) bench.focus();
    },
    [bench],
  );
  return (
    <Section title="Your version">
      <div className="card editor">
        <header>
          {paths.map((each) => (
            <button
              key={each}
              type="button"
              className="mono"
              aria-current={each === path}
              onClick={() => bench.show(each)}
            >
              {each}
            </button>
          ))}
        </header>
        <div ref={mount} />
        <footer>
          <p className="row-note" role="status">
            {hint}
          </p>
          <Button name="discard" onClick={() => stopEditing(id)}>
            Discard
          </Button>
          <Button
            name="prove"
            variant="primary"
            busy={isProving}
            onClick={() => runAction("proveAgain")}
          >
            Prove <kbd aria-hidden>{IS_MAC ? "⌘" : "Ctrl"} Enter</kbd>
          </Button>
        </footer>
      </div>
    </Section>
  );
}
