import "./diff.css";

import { useQuery } from "@tanstack/react-query";
import { useCallback, useMemo, useRef, useState, type ReactNode } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Candidate } from "../../api/generated";
import { queries } from "../../api/queries";
import { ErrorNotice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { createStore } from "../../store";
import { unfolding } from "./context";
import { FileView } from "./FileView";
import { filesOf, isLong } from "./parse";

const splitView = createStore(false);

/** `tools` are further buttons for its heading. */
export function DiffView({ candidate, tools }: { candidate: Candidate; tools?: ReactNode }) {
  const split = splitView.useValue();
  const [level, setLevel] = useState(0);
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
  useAction("unfold", () => setLevel(level + 1), candidate.diff !== null);

  return (
    <Section
      title="Diff"
      aside={
        candidate.diff && (
          <div className="section-actions">
            {tools}
            <ActionButton action="toggleSplit" variant="ghost">
              {split ? "Unified" : "Split"}
            </ActionButton>
          </div>
        )
      }
    >
      <div ref={container}>
        <Files candidate={candidate} split={split} level={level} />
      </div>
    </Section>
  );
}

export function Files({
  candidate,
  split = false,
  level = 0,
}: {
  candidate: Candidate;
  split?: boolean;
  level?: number;
}) {
  const { diff, checks } = candidate;
  const suspicions = useMemo(() => checks.flatMap((check) => check.suspicions), [checks]);
  const files = useMemo(() => filesOf(diff), [diff]);
  const [isUnfolded, setUnfolded] = useState(false);
  const unfold = useCallback(() => setUnfolded(true), []);
  const whole = useQuery({ ...queries.files(candidate), enabled: isUnfolded || level > 0 });
  if (!files) {
    return diff ? (
      <pre className="card output">{diff}</pre>
    ) : (
      <p className="soft">
        {diff === null ? "This candidate never became a patch." : "This patch changes nothing."}
      </p>
    );
  }
  const lazily = isLong(files);
  return (
    <div className="diff">
      {whole.isError && <ErrorNotice error={whole.error} />}
      {files.map((file, index) => (
        <FileView
          key={index}
          {...{ file, split, suspicions, level, lazily }}
          {...unfolding(file, whole.data, unfold)}
        />
      ))}
    </div>
  );
}
