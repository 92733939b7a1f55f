/** A sentence of the engine's, in which backticks set off code. All of it stays text. */
export function Prose({ children }: { children: string }) {
  const parts = children.split(/`([^`\n]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
