import { expect, test } from "vitest";

import { unfolded } from "./context";
import { reveal, spansOf } from "./highlight";
import { parseDiff } from "./parse";
import { loadParser } from "./parsers";

const EDIT = `diff --git a/cart.py b/cart.py
--- a/cart.py
+++ b/cart.py
@@ -7,3 +7,4 @@
 def free(total):
-    return total > 50
+    return total >= 50
+    # 免运费 <b>
 LIMIT = 1
\\ No newline at end of file
`;

const linesOf = (diff: string) =>
  parseDiff(diff).flatMap((file) => file.hunks.flatMap((hunk) => hunk.lines));

test("lines are numbered on each side", () => {
  const numbers = linesOf(EDIT).map((line) => [line.oldNumber, line.newNumber]);
  expect(numbers).toEqual([
    [7, 7],
    [8, undefined],
    [undefined, 8],
    [undefined, 9],
    [9, 10],
  ]);
  expect(linesOf(EDIT).at(-1)?.noNewline).toBe(true);
});

test("only the changed word is marked", async () => {
  const parser = await loadParser("cart.py");
  const spans = linesOf(EDIT).flatMap((line) => spansOf(line, parser));
  expect(spans.filter((span) => span.changed).map((span) => span.text)).toEqual([">", ">="]);
  expect(spans.find((span) => span.text === "return")?.syntax).toBe("tok-keyword");
});

test("highlighting neither adds nor drops a character", async () => {
  for (const path of ["cart.py", "lib.rs", "Makefile"]) {
    for (const line of linesOf(EDIT)) {
      expect(
        spansOf(line, await loadParser(path))
          .map((span) => span.text)
          .join(""),
      ).toBe(line.text);
    }
  }
});

test("changes that have no lines are still shown", () => {
  const files = parseDiff(`diff --git a/run.sh b/run.sh
old mode 100644
new mode 100755
diff --git a/empty.py b/empty.py
deleted file mode 100644
diff --git a/a.py b/b.py
rename from a.py
rename to b.py
`);
  expect(files.map(({ path, notes }) => [path, ...notes])).toEqual([
    ["run.sh", "mode 100644 to 100755"],
    ["empty.py", "deleted"],
    ["b.py", "renamed from a.py"],
  ]);
});

test("text that is no diff is refused", () => {
  expect(() => parseDiff("Sorry, no patch.")).toThrow();
});

test("characters that reorder code are spelled out", () => {
  expect(reveal("a\u202eb")).toBe("a‹U+202E›b");
});

test("context unfolds with the right numbers, and no line twice", () => {
  const text = Array.from({ length: 60 }, (_, index) => `line ${index + 1}\n`).join("");
  const [file] = parseDiff(
    "--- a/a\n+++ b/a\n@@ -24,0 +25 @@\n+line 25\n@@ -33 +34 @@\n-old\n+line 34\n",
  );
  const { hunks, goesOn } = unfolded(file?.hunks ?? [], () => 1, text);
  const lines = hunks.flatMap((hunk) => hunk.lines).filter(({ kind }) => kind !== "removed");
  expect(lines.map((line) => line.text).join("\n")).toBe(text.split("\n").slice(4, 54).join("\n"));
  expect([lines[0]?.oldNumber, lines.at(-1)?.oldNumber, lines.at(-1)?.newNumber]).toEqual([
    5, 53, 54,
  ]);
  expect([...hunks.map(({ folded }) => folded), goesOn]).toEqual([4, 0, true]);
});
