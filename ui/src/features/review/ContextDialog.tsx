import "./context.css";

import { useMutation, useQuery } from "@tanstack/react-query";
import { EyeOff, X } from "lucide-react";

import { engine, type Defect, type Preview } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Loaded } from "../../components/Loaded";
import { ErrorNotice } from "../../components/Notice";

interface Change {
  add?: string[];
  remove?: string[];
}

/** The prompt to the letter, what was left out of it, and the paths that are never sent. */
export function ContextDialog({ defect, onClose }: { defect: Defect; onClose: () => void }) {
  const query = useQuery(queries.preview(defect.id));
  const withhold = useMutation({
    mutationFn: ({ add = [], remove = [] }: Change) =>
      engine.withhold(defect.repository.path, add, remove),
    onSuccess: () => query.refetch(),
  });
  return (
    <Dialog title="What a model would see" kind="wide" onClose={onClose}>
      <Loaded query={query} loading="Packing the context">
        {(preview) => (
          <div className="context-pack">
            <aside>
              <Contents preview={preview} onChange={withhold.mutate} />
              <Patterns patterns={preview.withheld} onChange={withhold.mutate} />
              {withhold.isError && <ErrorNotice error={withhold.error} />}
            </aside>
            <pre className="output log" aria-label="The prompt" tabIndex={0}>
              {preview.prompt}
            </pre>
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function Contents({ preview, onChange }: { preview: Preview; onChange: (change: Change) => void }) {
  const { parts, dropped, tokens, budget } = preview.pack;
  return (
    <>
      <p className="soft">
        About {tokens.toLocaleString("en")} of {budget.toLocaleString("en")} tokens. Looking at it
        sends nothing.
      </p>
      <h3>Files</h3>
      <ul>
        {[...new Set(parts.map(({ path }) => path))].map((path) => (
          <li key={path}>
            <span className="mono">{path}</span>
            <Button
              variant="icon"
              aria-label={`Never send ${path}`}
              title="Never send this file"
              onClick={() => onChange({ add: [`/${path}`] })}
            >
              <EyeOff />
            </Button>
          </li>
        ))}
      </ul>
      {dropped.length > 0 && <h3>Left out</h3>}
      <ul>
        {[...new Map(dropped.map(({ path, withheld }) => [path, withheld]))].map(
          ([path, withheld]) => (
            <li key={path}>
              <span className="mono">{path}</span>
              <span className="soft">
                {withheld ? "withheld" : "no room, or unlikely to matter"}
              </span>
              {!withheld && (
                <span className="row-note">
                  {dropped.flatMap((part) => (part.path === path ? [part.role] : [])).join(", ")}
                </span>
              )}
            </li>
          ),
        )}
      </ul>
    </>
  );
}

function Patterns({
  patterns,
  onChange,
}: {
  patterns: string[];
  onChange: (change: Change) => void;
}) {
  return (
    <>
      <h3>Never sent</h3>
      <ul>
        {patterns.map((pattern, index) => (
          <li key={index}>
            <span className="mono">{pattern}</span>
            <Button
              variant="icon"
              aria-label={`Stop withholding ${pattern}`}
              title="Stop withholding it"
              onClick={() => onChange({ remove: [pattern] })}
            >
              <X />
            </Button>
          </li>
        ))}
      </ul>
      <form
        className="field"
        onSubmit={(event) => {
          event.preventDefault();
          onChange({ add: [new FormData(event.currentTarget).get("pattern") as string] });
          event.currentTarget.reset();
        }}
      >
        <input
          name="pattern"
          className="mono"
          aria-label="A path or pattern to withhold"
          placeholder="Add a pattern, such as billing/"
          autoComplete="off"
          spellCheck={false}
          required
        />
      </form>
    </>
  );
}
