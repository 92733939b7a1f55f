import { useEffectEvent, useLayoutEffect } from "react";

import { ACTION_IDS, type ActionId } from "./list";

type Handler = (key?: string) => void;

const handlers = new Map<ActionId, Handler>();
const overriding = new Map<ActionId, Handler>();

/** Gives an action its meaning while the component is shown and `enabled` holds. */
export function useAction(id: ActionId, handler: Handler, enabled = true) {
  useBinding(handlers, id, handler, enabled);
}

/** The same, in place of any meaning that another component gives it. */
export function useOverridingAction(id: ActionId, handler: Handler, enabled = true) {
  useBinding(overriding, id, handler, enabled);
}

function useBinding(
  table: Map<ActionId, Handler>,
  id: ActionId,
  handler: Handler,
  enabled: boolean,
) {
  const handle = useEffectEvent(handler);
  // Bound before the paint, so that a key always acts on what is on the screen.
  useLayoutEffect(() => {
    if (!enabled) return undefined;
    const bound: Handler = (key) => handle(key);
    table.set(id, bound);
    return () => {
      if (table.get(id) === bound) table.delete(id);
    };
  }, [table, id, enabled]);
}

export const isAvailable = (id: ActionId) => handlers.has(id) || overriding.has(id);

export const availableActions = () => ACTION_IDS.filter(isAvailable);

export const runAction = (id: ActionId, key?: string) =>
  (overriding.get(id) ?? handlers.get(id))?.(key);
