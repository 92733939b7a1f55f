import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { evaluationQueries } from "../../../api/evaluation";
import type { KeptPrompt } from "../../../api/generated";
import { Listing, Row, RowGroup } from "../../../components/Listing";
import { Loaded } from "../../../components/Loaded";
import { Status } from "../../../components/Status";
import { count } from "../../../text/format";
import { StartDialog } from "../runs/StartDialog";
import { choose, useChosen } from "../view";
import { drafts } from "../../../drafts";
import { IN_USE, PromptView } from "./PromptView";

/** Those that write the patches, and so are most worth editing. */
const LEADING = ["repair", "agent"];

export function PromptsView() {
  return (
    <Loaded query={useQuery(evaluationQueries.prompts)} loading="Reading the prompts">
      {(prompts) => <Prompts prompts={prompts} />}
    </Loaded>
  );
}

function Prompts({ prompts }: { prompts: KeptPrompt[] }) {
  const names = [...new Set([...LEADING, ...prompts.map(({ name }) => name)])];
  const versionsOf = (name: string) => prompts.filter((it) => it.name === name);
  const listed = names.flatMap(versionsOf);
  const ids = listed.map(({ version }) => version);
  const selected = useChosen("prompts", ids, listed.find((it) => it.is_active)?.version);
  const prompt = prompts.find(({ version }) => version === selected);
  const edited = drafts.useValue();
  // Held here, since keeping a draft selects another version.
  const [toRun, setToRun] = useState<KeptPrompt | null>(null);

  return (
    <Listing
      label="Prompts"
      ids={ids}
      selected={selected}
      onSelect={(id) => choose("prompts", id)}
      rows={names.map((name) => (
        <RowGroup key={name} title={name}>
          {versionsOf(name).map(({ label, version, is_active, runs }) => (
            <Row
              key={version}
              selected={version === selected}
              onSelect={() => choose("prompts", version)}
            >
              <span className="row-line">
                <span className="row-title truncate">{label}</span>
                {is_active && <Status state={IN_USE} />}
              </span>
              <span className="details">
                <code>{version}</code>
                <span>{count(runs.length, "run")}</span>
                {edited[`prompt ${version}`] !== undefined && (
                  <span className="tone-attention">Draft</span>
                )}
              </span>
            </Row>
          ))}
        </RowGroup>
      ))}
    >
      {prompt && (
        <PromptView
          key={prompt.name}
          prompt={prompt}
          versions={versionsOf(prompt.name)}
          onRun={setToRun}
        />
      )}
      {toRun && <StartDialog prompt={toRun} onClose={() => setToRun(null)} />}
    </Listing>
  );
}
