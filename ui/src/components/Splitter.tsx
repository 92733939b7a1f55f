import { useEffect, useRef, useState } from "react";
import { useMove } from "react-aria";

/** In pixels. The style sheet also keeps each pane to a share of the window. */
const [NARROWEST, WIDEST] = [220, 720];
const KEY_STEP = 16;

const PANES = {
  list: { label: "Width of the list", sibling: "previousElementSibling", direction: 1 },
  proof: { label: "Width of the proof", sibling: "nextElementSibling", direction: -1 },
} as const;

type Pane = keyof typeof PANES;

function applyWidth(pane: Pane) {
  const width = localStorage.getItem(`${pane}-width`);
  document.documentElement.style.setProperty(`--${pane}-width`, width && `${width}px`);
}

export const applyWidths = () => (Object.keys(PANES) as Pane[]).forEach(applyWidth);

/** The edge of a pane, which a drag or the arrow keys move. A double click puts it back. */
export function Splitter({ pane }: { pane: Pane }) {
  const { label, sibling, direction } = PANES[pane];
  const edge = useRef<HTMLDivElement>(null);
  const wanted = useRef(0);
  const [width, setWidth] = useState(NARROWEST);

  useEffect(() => {
    const element = edge.current?.[sibling];
    if (!(element instanceof HTMLElement)) return;
    const observer = new ResizeObserver(() => setWidth(element.offsetWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, [sibling]);

  const { moveProps } = useMove({
    onMoveStart: () => (wanted.current = width),
    onMove({ deltaX, pointerType }) {
      wanted.current += deltaX * direction * (pointerType === "keyboard" ? KEY_STEP : 1);
      const allowed = Math.min(Math.max(wanted.current, NARROWEST), WIDEST);
      localStorage.setItem(`${pane}-width`, allowed.toFixed());
      applyWidth(pane);
    },
  });

  return (
    <div
      {...moveProps}
      ref={edge}
      className="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuemin={NARROWEST}
      aria-valuemax={WIDEST}
      aria-valuenow={width}
      onDoubleClick={() => {
        localStorage.removeItem(`${pane}-width`);
        applyWidth(pane);
      }}
    />
  );
}
