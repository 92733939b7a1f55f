import "./diff.css";

import { useMemo, type ReactNode } from "react";

import type { PatchedFile, Suspicion } from "../../api/generated";
import { unfolding } from "./context";
import { FileView } from "./FileView";
import { reveal } from "./highlight";
import { placed, type Note } from "./notes";
import { isLong, type FileDiff } from "./parse";

const NONE: Suspicion[] = [];

interface Props {
  files: FileDiff[];
  notes: Note<ReactNode>[];
  onPick?: (path: string, line: number) => void;
  /** The whole files, once a fold has asked for them. */
  whole?: PatchedFile[];
  /** Without it nothing unfolds. */
  onUnfold?: () => void;
}

/** A diff with notes under their lines. One whose line is not shown stands after its file. */
export function NotedDiff({ files, notes, onPick, whole, onUnfold }: Props) {
  const { inFiles, elsewhere } = useMemo(() => placed(files, notes), [files, notes]);
  const lazily = isLong(files);
  return (
    <div className="diff">
      {inFiles.map(({ file, onLines, outside }, index) => (
        <FileView
          key={index}
          file={file}
          split={false}
          suspicions={NONE}
          lazily={lazily}
          notes={onLines}
          onPick={onPick}
          {...unfolding(file, whole, onUnfold)}
        >
          {outside.length > 0 ? <Aside title="Outside these lines">{outside}</Aside> : null}
        </FileView>
      ))}
      {[...elsewhere].map(([path, own]) => (
        <article key={path} className="card diff-file" aria-label={path}>
          <header>
            <code>{reveal(path)}</code>
            <span className="soft">not in the diff</span>
          </header>
          {own}
        </article>
      ))}
    </div>
  );
}

const Aside = ({ title, children }: { title: string; children: ReactNode }) => (
  <>
    <p className="diff-aside row-note">{title}</p>
    {children}
  </>
);
