import { use } from "react";

import { runAction } from "../actions/registry";
import { canOffer, equivalentOf, IsInPlace } from "../actions/remedies";

const partsOf = (sentence: string) => sentence.split(/`([^`\n]+)`/);

/** A sentence of the engine's, in which backticks set off code. All of it stays text. */
export function Prose({ children }: { children: string }) {
  return (
    <>
      {partsOf(children).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </>
  );
}

/** The same for a sentence that may say what to do. A command of Darner's becomes the window's own way. */
export function Guidance({ children }: { children: string }) {
  return (
    <>
      {partsOf(children).map((part, index) =>
        index % 2 ? <Code key={index} text={part} /> : part,
      )}
    </>
  );
}

function Code({ text }: { text: string }) {
  const isInPlace = use(IsInPlace);
  const equivalent = equivalentOf(text);
  if (!equivalent) return <code>{text}</code>;
  const { label, action } = equivalent;
  if (!action) return label;
  return (
    <button
      type="button"
      className="link"
      onClick={() => runAction(canOffer(action, isInPlace) ? action : "goToRepositories")}
    >
      {label}
    </button>
  );
}
