import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";

import { GroupHeading } from "../../components/Listing";
import { TURNS } from "../../text/words";
import type { Group } from "./groups";
import { QueueRow } from "./QueueRow";
import { filter, marks } from "./view";

const HEADING_HEIGHT = 32;
const ROW_HEIGHT = 62;
/** The rows stay as they are for so long after the pointer has moved over them. */
const STEADY_MS = 1000;

/** A row must not move away just as it is being clicked. */
function useSteady(groups: Group[]) {
  const [held, setHeld] = useState<Group[] | null>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  function hold() {
    setHeld(held ?? groups);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHeld(null), STEADY_MS);
  }
  return {
    groups: held ?? groups,
    pointer: { onPointerMove: hold, onPointerLeave: () => setHeld(null) },
  };
}

/** Only the rows in view are drawn, and the selected one, which scrolls itself into view. */
export function QueueRows({
  groups: latest,
  selected,
}: {
  groups: Group[];
  selected: string | undefined;
}) {
  const { groups, pointer } = useSteady(latest);
  const [list, setList] = useState<HTMLElement | null>(null);
  const items = useMemo(
    () => groups.flatMap((group) => [null, ...group.defects].map((defect) => ({ group, defect }))),
    [groups],
  );
  const at = items.findIndex(({ defect }) => defect !== null && defect.id === selected);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoised by a compiler
  const virtual = useVirtualizer({
    count: items.length,
    getScrollElement: () => list?.parentElement ?? null,
    estimateSize: (index) => (items[index]?.defect ? ROW_HEIGHT : HEADING_HEIGHT),
    getItemKey: useCallback(
      (index: number) => items[index]?.defect?.id ?? items[index]?.group.turn ?? index,
      [items],
    ),
    rangeExtractor: useCallback<typeof defaultRangeExtractor>(
      (range) =>
        [...new Set([...defaultRangeExtractor(range), Math.max(at, 0)])].sort((a, b) => a - b),
      [at],
    ),
    overscan: 6,
  });
  const narrowing = filter.useValue();
  useEffect(() => {
    list?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [list, narrowing]);
  const drawn = virtual.getVirtualItems();
  // What arrives above the selected row does not push it down the screen.
  const top = drawn.find(({ index }) => index === at)?.start;
  const turn = items[at]?.group.turn;
  const anchor = useRef({ selected, turn, top });
  useLayoutEffect(() => {
    const was = anchor.current;
    anchor.current = { selected, turn, top };
    const scroller = list?.parentElement;
    if (scroller?.scrollTop && was.selected === selected && was.turn === turn && was.top && top)
      scroller.scrollBy(0, top - was.top);
  }, [list, selected, turn, top]);
  const marked = marks.useValue();
  return (
    <div
      ref={setList}
      className="queue-rows"
      {...pointer}
      style={{ height: virtual.getTotalSize() }}
    >
      {groups.map((group) => (
        <section key={group.turn} className="row-group" aria-label={TURNS[group.turn].word}>
          {drawn
            .filter(({ index }) => items[index]?.group === group)
            .map(({ key, index, start, size }) => {
              const defect = items[index]?.defect;
              return (
                <div key={key} style={{ top: start, height: size }}>
                  {defect ? (
                    <QueueRow
                      defect={defect}
                      selected={defect.id === selected}
                      marked={marked.has(defect.id)}
                    />
                  ) : (
                    <GroupHeading
                      title={TURNS[group.turn].word}
                      tone={TURNS[group.turn].tone}
                      count={group.defects.length}
                    />
                  )}
                </div>
              );
            })}
        </section>
      ))}
    </div>
  );
}
