import { Guidance } from "./Prose";

/** Sentences of the engine's. */
export function Bullets({ children }: { children: string[] }) {
  if (children.length === 0) return null;
  return (
    <ul className="bullets">
      {children.map((sentence, index) => (
        <li key={index}>
          <Guidance>{sentence}</Guidance>
        </li>
      ))}
    </ul>
  );
}
