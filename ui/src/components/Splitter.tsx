import { useEffect, useRef, useState } from "react";
import { useMove } from "react-aria";

/** In pixels. The style sheet also keeps the list to a share of the window. */
const [NARROWEST, WIDEST] = [220, 720];
const KEY_STEP = 16;
const STORAGE_KEY = "list-width";

export function applyListWidth() {
  const width = localStorage.getItem(STORAGE_KEY);
  document.documentElement.style.setProperty("--list-width", width && `${width}px`);
}

/** The edge of the list, which a drag or the arrow keys move. A double click puts it back. */
export function Splitter() {
  const edge = useRef<HTMLDivElement>(null);
  const wanted = useRef(0);
  const [width, setWidth] = useState(NARROWEST);

  useEffect(() => {
    const list = edge.current?.previousElementSibling;
    if (!(list instanceof HTMLElement)) return;
    const observer = new ResizeObserver(() => setWidth(list.offsetWidth));
    observer.observe(list);
    return () => observer.disconnect();
  }, []);

  const { moveProps } = useMove({
    onMoveStart: () => (wanted.current = width),
    onMove({ deltaX, pointerType }) {
      wanted.current += deltaX * (pointerType === "keyboard" ? KEY_STEP : 1);
      const allowed = Math.min(Math.max(wanted.current, NARROWEST), WIDEST);
      localStorage.setItem(STORAGE_KEY, allowed.toFixed());
      applyListWidth();
    },
  });

  return (
    <div
      {...moveProps}
      ref={edge}
      className="splitter"
      role="separator"
      tabIndex={0}
      aria-label="Width of the list"
      aria-orientation="vertical"
      aria-valuemin={NARROWEST}
      aria-valuemax={WIDEST}
      aria-valuenow={width}
      onDoubleClick={() => {
        localStorage.removeItem(STORAGE_KEY);
        applyListWidth();
      }}
    />
  );
}
