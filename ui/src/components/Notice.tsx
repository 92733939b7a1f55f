import { use, type ReactNode } from "react";

import { IsInPlace } from "../actions/remedies";
import { problemOf } from "../api/errors";
import type { Tone } from "../text/words";
import { Button } from "./Button";
import { Guidance } from "./Prose";
import { ToneIcon } from "./Status";
import { remedyFor } from "./toasts";

interface Props {
  tone: Tone;
  title: ReactNode;
  children?: ReactNode;
  action?: ReactNode;
}

const asProse = (node: ReactNode) =>
  typeof node === "string" ? <Guidance>{node}</Guidance> : node;

export function Notice({ tone, title, children, action }: Props) {
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <ToneIcon tone={tone} />
      <div className="notice-text">
        <p className="notice-title">{asProse(title)}</p>
        {children && <div className="notice-body">{asProse(children)}</div>}
      </div>
      {action}
    </div>
  );
}

export function ErrorNotice({ error, action }: { error: unknown; action?: ReactNode }) {
  const problem = problemOf(error);
  const remedy = remedyFor(problem, use(IsInPlace));
  const button = remedy && (
    <Button name={remedy.name} onClick={remedy.run}>
      {remedy.label}
    </Button>
  );
  return (
    <Notice tone="bad" title={problem.message} action={action ?? button}>
      {problem.next_step}
    </Notice>
  );
}
