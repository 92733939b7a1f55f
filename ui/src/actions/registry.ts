import { useEffectEvent, useLayoutEffect } from "react";

import { ACTION_IDS, type ActionId } from "./list";

type Handler = (key?: string) => void;

const handlers = new Map<ActionId, Handler>();

/** Gives an action its meaning while the component is shown and `enabled` holds. */
export function useAction(id: ActionId, handler: Handler, enabled = true) {
  const handle = useEffectEvent(handler);
  // Bound before the paint, so that a key always acts on what is on the screen.
  useLayoutEffect(() => {
    if (!enabled) return undefined;
    const bound: Handler = (key) => handle(key);
    handlers.set(id, bound);
    return () => {
      if (handlers.get(id) === bound) handlers.delete(id);
    };
  }, [id, enabled]);
}

export const availableActions = () => ACTION_IDS.filter((id) => handlers.has(id));

export const runAction = (id: ActionId, key?: string) => handlers.get(id)?.(key);
