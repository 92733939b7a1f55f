import { useSyncExternalStore } from "react";

/** A value that components follow and that any code can read or change. */
export function createStore<T>(value: T) {
  const listeners = new Set<() => void>();
  const get = () => value;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const set = (next: T) => {
    value = next;
    listeners.forEach((listener) => listener());
  };
  const useValue = () => useSyncExternalStore(subscribe, get);
  return { get, set, useValue };
}
