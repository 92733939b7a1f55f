import { expect, test } from "vitest";

import { MOST_PASTED_BYTES, refusalOf } from "./logs";

test("pasted text is limited in bytes, not in characters", () => {
  const text = "é".repeat(MOST_PASTED_BYTES / 2);
  expect(refusalOf({ kind: "text", text })).toBeNull();
  expect(refusalOf({ kind: "text", text: `${text}.` })?.next_step).toContain("darner import");
});
