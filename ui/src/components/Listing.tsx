import { useEffect, useRef, type MouseEvent, type ReactNode } from "react";

import { useAction } from "../actions/registry";
import type { Tone } from "../text/words";
import { Prose } from "./Prose";
import { Splitter } from "./Splitter";
import { ToneIcon } from "./Status";

interface ListingProps {
  label: string;
  /** Every row's id, in the order shown. */
  ids: string[];
  selected: string | undefined;
  onSelect: (id: string) => void;
  header?: ReactNode;
  rows: ReactNode;
  footer?: ReactNode;
  /** The selected item. */
  children: ReactNode;
}

/** A list that j and k move through, with the selected item beside it. */
export function Listing({
  label,
  ids,
  selected,
  onSelect,
  header,
  rows,
  footer,
  children,
}: ListingProps) {
  function move(step: number) {
    const id = ids[selected === undefined ? 0 : ids.indexOf(selected) + step];
    if (id !== undefined) onSelect(id);
  }
  useAction("next", () => move(1));
  useAction("previous", () => move(-1));

  return (
    <div className="listing">
      <nav className="listing-side" aria-label={label}>
        {header}
        <div className="listing-rows">{rows}</div>
        {footer && <footer>{footer}</footer>}
      </nav>
      <Splitter />
      <div className="listing-item">{children}</div>
    </div>
  );
}

interface GroupProps {
  title: string;
  tone?: Tone;
  children: ReactNode[];
}

/** Rows under a heading that counts them. */
export function RowGroup({ title, tone, children }: GroupProps) {
  return (
    <section className="row-group" aria-label={title}>
      <GroupHeading title={title} tone={tone} count={children.length} />
      {children}
    </section>
  );
}

export function GroupHeading({
  title,
  tone,
  count,
}: Omit<GroupProps, "children"> & { count: number }) {
  return (
    <h2>
      {tone && <ToneIcon tone={tone} />} <span className="truncate">{title}</span>
      <span className="row-count">{count.toLocaleString("en")}</span>
    </h2>
  );
}

interface RowProps {
  selected: boolean;
  onSelect: (event: MouseEvent) => void;
  children: ReactNode;
}

export function Row({ selected, onSelect, children }: RowProps) {
  const row = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!selected) return;
    row.current?.scrollIntoView({ block: "nearest" });
    if (document.activeElement?.matches(".row")) row.current?.focus();
  }, [selected]);

  return (
    <button
      ref={row}
      type="button"
      className="row"
      aria-current={selected}
      tabIndex={selected ? 0 : -1}
      onClick={onSelect}
    >
      {children}
    </button>
  );
}

interface HeaderProps {
  title: string;
  isProse?: boolean;
  details: ReactNode;
  /** The item's buttons. */
  children?: ReactNode;
}

export function ItemHeader({ title, isProse, details, children }: HeaderProps) {
  return (
    <header className="item-header">
      <div>
        <h1 className="truncate" title={title}>
          {isProse ? <Prose>{title}</Prose> : title}
        </h1>
        <p className="details">{details}</p>
      </div>
      {children}
    </header>
  );
}
