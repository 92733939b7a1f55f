import { invoke as send } from "@tauri-apps/api/core";

/** By command and subject: the error of the last call, until a later one succeeds. */
const failures = new Map<string, unknown>();
const listeners = new Set<(error: unknown) => void>();

/** Tells of an error when the call that gave it has been made again, and has succeeded. */
export const onRecovery = (listener: (error: unknown) => void) => listeners.add(listener);

export async function invoke<T>(command: string, given: Record<string, unknown>) {
  const key = JSON.stringify([command, given.id ?? given.ids ?? given.name ?? given.path]);
  try {
    const reply = await send<T>(command, given);
    if (failures.has(key)) listeners.forEach((listener) => listener(failures.get(key)));
    failures.delete(key);
    return reply;
  } catch (error) {
    failures.set(key, error);
    throw error;
  }
}
