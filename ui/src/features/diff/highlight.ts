import { classHighlighter, highlightCode } from "@lezer/highlight";

import type { Line } from "./parse";
import type { Parser } from "./parsers";

const LONGEST_HIGHLIGHTED_LINE = 1000;

interface Token {
  text: string;
  /** The class that colours it. */
  syntax?: string;
}

interface Span extends Token {
  changed: boolean;
}

/** Line by line: a hunk can begin inside a string, which would invert the colours of the rest. */
function tokensOf(text: string, parser: Parser): Token[] {
  if (text.length > LONGEST_HIGHLIGHTED_LINE || !parser) return [{ text }];
  const tokens: Token[] = [];
  const add = (text: string, syntax?: string) => tokens.push({ text, syntax: syntax || undefined });
  highlightCode(text, parser.parse(text), classHighlighter, add, () => add("\n"));
  return tokens;
}

/** Cuts a line wherever its colour changes or a changed word begins or ends. */
export function spansOf({ text, changed }: Pick<Line, "text" | "changed">, parser: Parser): Span[] {
  const spans: Span[] = [];
  let at = 0;
  for (const { text: token, syntax } of tokensOf(text, parser)) {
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
