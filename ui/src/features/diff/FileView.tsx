import { Plus, UnfoldVertical } from "lucide-react";
import { Fragment, memo, useState, type ReactNode } from "react";

import type { Suspicion } from "../../api/generated";
import { Prose } from "../../components/Prose";
import { ToneIcon } from "../../components/Status";
import { count } from "../../text/format";
import { Blocks } from "./Blocks";
import { unfolded } from "./context";
import { reveal, spansOf } from "./highlight";
import type { FileDiff, Line } from "./parse";
import { useParser, type Parser } from "./parsers";

const SIGNS = { context: " ", removed: "−", added: "+" };

interface Props {
  file: FileDiff;
  split: boolean;
  suspicions: Suspicion[];
  lazily: boolean;
  /** The whole file with the patch, once it has been asked for. */
  text?: string;
  /** By how many steps every fold is opened. */
  level?: number;
  /** Without it nothing unfolds. */
  onUnfold?: () => void;
  /** What stands under lines of the new file, in a unified diff. */
  notes?: Map<number, ReactNode[]>;
  /** Lets a line of the new file be chosen, in a unified diff. */
  onPick?: (path: string, line: number) => void;
  /** What stands under the last hunk. */
  children?: ReactNode;
}

export const FileView = memo(function FileView({
  file,
  split,
  suspicions,
  lazily,
  text,
  level = 0,
  onUnfold,
  notes,
  onPick,
  children,
}: Props) {
  const inFile = { path: file.path, parser: useParser(file.path) };
  const [opened, setOpened] = useState<Record<number, number>>({});
  const { hunks, goesOn } = unfolded(file.hunks, (gap) => level + (opened[gap] ?? 0), text);
  const fold = (gap: number, label: string) => (
    <button
      type="button"
      className="fold"
      disabled={!onUnfold}
      onClick={() => {
        setOpened({ ...opened, [gap]: (opened[gap] ?? 0) + 1 });
        onUnfold?.();
      }}
    >
      <UnfoldVertical aria-hidden /> {label}
    </button>
  );
  const suspicionsAt = (old?: Line, added?: Line) =>
    suspicions
      .filter(({ place }) => place.file === file.path)
      .filter(({ place }) => place.line === (place.removed ? old?.oldNumber : added?.newNumber))
      .map(({ message }) => (
        <div key={message} className="line-suspicion" role="note">
          <ToneIcon tone="warning" />
          <p>
            <Prose>{message}</Prose>
          </p>
        </div>
      ));

  return (
    <article className="card diff-file" aria-label={file.path}>
      <header>
        <code>{reveal(file.path)}</code>
        <span className="soft">{file.notes.join(", ")}</span>
        <code className="tone-good">+{file.added}</code>
        <code className="tone-bad">−{file.removed}</code>
      </header>
      {hunks.map((hunk, index) => (
        <div key={index} className={`hunk ${split ? "split" : "unified"}`} tabIndex={-1}>
          {hunk.folded > 0 && fold(index, count(hunk.folded, "unchanged line"))}
          {split ? (
            <Blocks
              key="split"
              rows={hunk.pairs}
              linesOf={(pair) => [pair.old, pair.new]}
              lazily={lazily}
            >
              {(pair, row) => (
                <Fragment key={row}>
                  <LineView line={pair.old} numbers={[pair.old?.oldNumber]} {...inFile} />
                  <LineView line={pair.new} numbers={[pair.new?.newNumber]} {...inFile} />
                  {suspicionsAt(pair.old, pair.new)}
                </Fragment>
              )}
            </Blocks>
          ) : (
            <Blocks
              key="unified"
              rows={hunk.lines}
              linesOf={(line) => [line]}
              lazily={lazily}
              kept={notes}
            >
              {(line, row) => (
                <Fragment key={row}>
                  <LineView
                    line={line}
                    numbers={[line.oldNumber, line.newNumber]}
                    {...inFile}
                    onPick={onPick}
                  />
                  {suspicionsAt(line, line)}
                  {notes?.get(line.newNumber ?? -1)}
                </Fragment>
              )}
            </Blocks>
          )}
        </div>
      ))}
      {goesOn && onUnfold && fold(hunks.length, "More")}
      {children}
    </article>
  );
});

interface LineProps {
  line: Line | undefined;
  numbers: (number | undefined)[];
  path: string;
  parser: Parser;
  onPick?: Props["onPick"];
}

function LineView({ line, numbers, path, parser, onPick }: LineProps) {
  if (!line) return <div className="line absent" />;
  const { newNumber } = line;
  return (
    <div className={`line ${line.kind}`} data-old={line.oldNumber} data-new={line.newNumber}>
      {numbers.map((number, side) => (
        <span key={side} className="line-number">
          {number}
        </span>
      ))}
      <span className="line-sign">{SIGNS[line.kind]}</span>
      {onPick && newNumber !== undefined && (
        <button
          type="button"
          className="line-pick"
          tabIndex={-1}
          title={`Add a finding on line ${newNumber}`}
          onClick={() => onPick(path, newNumber)}
        >
          <Plus aria-hidden />
        </button>
      )}
      <code>
        {spansOf(line, parser).map(({ text, syntax, changed }, index) => {
          const Tag = changed ? "mark" : "span";
          return (
            <Tag key={index} className={syntax}>
              {reveal(text)}
            </Tag>
          );
        })}
        {line.noNewline && <span className="line-remark">no newline at the end</span>}
      </code>
    </div>
  );
}
