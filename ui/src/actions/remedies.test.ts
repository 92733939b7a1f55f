import { expect, test } from "vitest";

import { equivalentOf } from "./remedies";

test("a command of Darner's becomes an action, and other code stays code", () => {
  expect(equivalentOf("darner allow --port 5432")?.action).toBe("allow");
  expect(equivalentOf("--budget")).toEqual({ label: "time limit", action: undefined });
  for (const code of ["git fetch --unshallow", "darner.toml", "darner prepare && rm -r ."])
    expect(equivalentOf(code)).toBeUndefined();
});
