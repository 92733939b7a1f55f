import { expect, test } from "vitest";

import type { Health } from "../../api/generated";
import { stateOf } from "./health";

const recovered: Health = {
  checked_at: 20,
  failures_in_a_row: 0,
  last_error: {
    code: "rate_limited",
    message: "Too many requests.",
    next_step: "Wait.",
    remedy: null,
  },
  last_error_at: 10,
  paused_until: 15,
  latest: null,
};

test("an old error and a pause that is over leave a source healthy", () => {
  expect(stateOf(recovered, 30).word).toBe("Healthy");
});

test("a pause explains a failure while it lasts", () => {
  const limited = { ...recovered, failures_in_a_row: 1, paused_until: 40 };
  expect(stateOf(limited, 30).word).toBe("Paused");
  expect(stateOf(limited, 50).word).toBe("Failing");
});
