import { capsOf } from "./chords";
import type { ActionId } from "./list";

export function Keys({ action }: { action: ActionId }) {
  const caps = capsOf(action);
  if (caps.length === 0) return null;
  return (
    <span className="keys">
      {caps.map((cap) => (
        <kbd key={cap}>{cap}</kbd>
      ))}
    </span>
  );
}
