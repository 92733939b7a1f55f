import type { ReactNode } from "react";

import { Prose } from "../../components/Prose";
import { Status } from "../../components/Status";
import type { State } from "../../text/words";

export interface Folding {
  isUnfolded: boolean;
  onToggle: () => void;
}

interface Props extends Folding {
  title: string;
  state: State;
  note: string | undefined;
  time: ReactNode;
  buttons: ReactNode;
  /** Shown while it is unfolded. */
  children: ReactNode;
}

export function DrawerItem({
  title,
  state,
  note,
  time,
  buttons,
  isUnfolded,
  onToggle,
  children,
}: Props) {
  return (
    <article className="drawer-item">
      <header>
        <button type="button" aria-expanded={isUnfolded} onClick={onToggle}>
          <span className="row-title truncate">{title}</span>
          <span className="details">
            <Status state={state} />
            {time}
          </span>
          {note && !isUnfolded && (
            <span className="row-note truncate">
              <Prose>{note}</Prose>
            </span>
          )}
        </button>
        {buttons}
      </header>
      {isUnfolded && <div className="stack">{children}</div>}
    </article>
  );
}
