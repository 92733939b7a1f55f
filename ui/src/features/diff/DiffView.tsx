import "./diff.css";

import { useMemo, useRef, useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Check, Suspicion } from "../../api/generated";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { createStore } from "../../store";
import { count } from "../../text/format";
import { FileView } from "./FileView";
import { parseDiff, type FileDiff } from "./parse";

const CHANGED_LINES_DRAWN_UNASKED = 1000;

const splitView = createStore(false);

export function DiffView({ diff, checks }: { diff: string | null; checks: Check[] }) {
  const suspicions = useMemo(() => checks.flatMap((check) => check.suspicions), [checks]);
  const files = useMemo(() => {
    try {
      return diff ? parseDiff(diff) : null;
    } catch {
      return null;
    }
  }, [diff]);

  if (files) return <Files files={files} suspicions={suspicions} />;
  return (
    <Section title="Diff">
      {diff ? (
        <pre className="card output">{diff}</pre>
      ) : (
        <p className="soft">
          {diff === null ? "This candidate never became a patch." : "This patch changes nothing."}
        </p>
      )}
    </Section>
  );
}

function Files({ files, suspicions }: { files: FileDiff[]; suspicions: Suspicion[] }) {
  const split = splitView.useValue();
  const changedLines = files.reduce((sum, file) => sum + file.added + file.removed, 0);
  const [drawn, setDrawn] = useState(changedLines <= CHANGED_LINES_DRAWN_UNASKED);
  const container = useRef<HTMLDivElement>(null);

  function moveToHunk(step: number) {
    const hunks = [...(container.current?.querySelectorAll<HTMLElement>(".hunk") ?? [])];
    const current = hunks.findIndex((hunk) => hunk === document.activeElement);
    const hunk = hunks[Math.max(0, current + step)];
    hunk?.focus({ preventScroll: true });
    hunk?.scrollIntoView({ block: "nearest" });
  }
  useAction("nextHunk", () => moveToHunk(1));
  useAction("previousHunk", () => moveToHunk(-1));
  useAction("toggleSplit", () => splitView.set(!split));

  return (
    <Section
      title="Diff"
      aside={
        <ActionButton action="toggleSplit" variant="ghost">
          {split ? "Show unified" : "Show split"}
        </ActionButton>
      }
    >
      {drawn ? (
        <div ref={container} className="diff">
          {files.map((file, index) => (
            <FileView key={index} file={file} split={split} suspicions={suspicions} />
          ))}
        </div>
      ) : (
        <Notice
          tone="warning"
          title={`This patch changes ${count(changedLines, "line")} in ${count(files.length, "file")}.`}
          action={<Button onClick={() => setDrawn(true)}>Show it</Button>}
        />
      )}
    </Section>
  );
}
