import type { ReactNode } from "react";

import { problemOf } from "../api/errors";
import type { Tone } from "../text/words";
import { Prose } from "./Prose";
import { ToneIcon } from "./Status";

interface Props {
  tone: Tone;
  title: ReactNode;
  children?: ReactNode;
  action?: ReactNode;
}

const asProse = (node: ReactNode) => (typeof node === "string" ? <Prose>{node}</Prose> : node);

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
  const { message, next_step } = problemOf(error);
  return (
    <Notice tone="bad" title={message} action={action}>
      {next_step}
    </Notice>
  );
}
