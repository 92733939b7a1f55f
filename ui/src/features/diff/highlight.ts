import type { RootContent } from "hast";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import typescript from "highlight.js/lib/languages/typescript";
import { createLowlight } from "lowlight";

import type { Line } from "./parse";

// Each grammar also answers to its file extensions.
const lowlight = createLowlight({ go, ini, java, javascript, python, rust, typescript });

const LONGEST_HIGHLIGHTED_LINE = 1000;

interface Token {
  text: string;
  /** The class that colours it. */
  syntax?: string;
}

interface Span extends Token {
  changed: boolean;
}

function flatten(nodes: RootContent[], syntax?: string): Token[] {
  return nodes.flatMap((node) => {
    if (node.type === "text") return [{ text: node.value, syntax }];
    if (node.type !== "element") return [];
    const { className } = node.properties;
    return flatten(node.children, Array.isArray(className) ? String(className[0]) : syntax);
  });
}

/** Line by line: a hunk can begin inside a string, which would invert the colours of the rest. */
function tokensOf(text: string, path: string): Token[] {
  const extension = path.slice(path.lastIndexOf(".") + 1);
  if (text.length > LONGEST_HIGHLIGHTED_LINE || !lowlight.registered(extension)) return [{ text }];
  return flatten(lowlight.highlight(extension, text).children);
}

/** Cuts a line wherever its colour changes or a changed word begins or ends. */
export function spansOf({ text, changed }: Line, path: string): Span[] {
  const spans: Span[] = [];
  let at = 0;
  for (const { text: token, syntax } of tokensOf(text, path)) {
    const end = at + token.length;
    while (at < end) {
      const range = changed.find(([, rangeEnd]) => rangeEnd > at);
      const inside = range !== undefined && range[0] <= at;
      const cut = Math.min(end, range?.[inside ? 1 : 0] ?? end);
      spans.push({ text: text.slice(at, cut), syntax, changed: inside });
      at = cut;
    }
  }
  return spans;
}

/** Spells out characters that hide or reorder code, so that what is read is what runs. */
export const reveal = (text: string) =>
  text.replace(
    /[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g,
    (hidden) => `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase()}›`,
  );
