import { expect, test } from "vitest";

import { refusalOf } from "./logs";

test("pasted text is limited in bytes, not in characters", () => {
  const text = "éé";
  expect(refusalOf({ kind: "text", text }, 4)).toBeNull();
  expect(refusalOf({ kind: "text", text: `${text}.` }, 4)?.next_step).toContain("as a file");
});
