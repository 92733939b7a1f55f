import { useMemo } from "react";

import { NotedDiff } from "./NotedDiff";
import { filesOf } from "./parse";

const NONE: never[] = [];

/** A diff whose files are not at hand, so nothing unfolds. `absent` says why there is none. */
export function PlainDiff({ diff, absent }: { diff: string | null; absent: string }) {
  const files = useMemo(() => filesOf(diff), [diff]);
  if (!diff) return <p className="soft">{absent}</p>;
  if (!files)
    return (
      <pre className="card output" tabIndex={0}>
        {diff}
      </pre>
    );
  return <NotedDiff files={files} notes={NONE} />;
}
