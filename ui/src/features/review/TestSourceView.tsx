import "../diff/diff.css";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import type { Defect, TestSource } from "../../api/generated";
import { queries } from "../../api/queries";
import { count } from "../../text/format";
import { reveal, spansOf } from "../diff/highlight";
import { useParser } from "../diff/parsers";

const LINES_IN_VIEW = 12;
const LINES_AFTER_THE_FAILURE = 2;

export function TestSourceView({ defect }: { defect: Defect }) {
  const source = useQuery(queries.testSource(defect)).data;
  return source && <Lines source={source} />;
}

function Lines({ source: { file, first_line, code, failing_line } }: { source: TestSource }) {
  const [isWhole, setWhole] = useState(false);
  const parser = useParser(file);
  const all = code
    .trimEnd()
    .split(/\r?\n/)
    .map((text, index) => ({ text, number: first_line + index }));
  const failing = all.findIndex(({ number }) => number === failing_line);
  const end = Math.min(all.length, Math.max(LINES_IN_VIEW, failing + 1 + LINES_AFTER_THE_FAILURE));
  const shown = isWhole ? all : all.slice(Math.max(0, end - LINES_IN_VIEW), end);
  return (
    <section className="test-source" aria-label="The test's code">
      {shown.map(({ text, number }) => (
        <div key={number} className="line" aria-current={number === failing_line}>
          <span className="line-number">{number}</span>
          <span className="line-sign">{number === failing_line && "›"}</span>
          <code>
            {spansOf({ text, changed: [] }, parser).map((span, index) => (
              <span key={index} className={span.syntax}>
                {reveal(span.text)}
              </span>
            ))}
          </code>
        </div>
      ))}
      {shown.length < all.length && (
        <button type="button" className="fold" onClick={() => setWhole(true)}>
          Show {count(all.length - shown.length, "more line")}
        </button>
      )}
    </section>
  );
}
