import { expect, test } from "vitest";

import type { DefectSummary } from "../../api/generated";
import { countOwn, groupsOf } from "./groups";

const defect = (id: string, more: Partial<DefectSummary> = {}) =>
  ({
    id,
    status: "needs_review",
    headline: "AssertionError",
    assignee: null,
    snoozed_until: null,
    first_seen: Number(id),
    last_seen: 0,
    ...more,
  }) as DefectSummary;

const layout = (defects: DefectSummary[]) =>
  groupsOf(defects, "newest", 0).map((it) => `${it.turn} ${it.defects.map(({ id }) => id).join()}`);

test("the user's own come first, and are counted alone", () => {
  const open = [defect("1"), defect("2")];
  const all = [
    defect("4", { assignee: "b" }),
    ...open,
    defect("3", { assignee: "a", is_mine: true }),
  ];
  expect(layout(all)).toEqual(["mine 3", "needs_review 2,1", "theirs 4"]);
  expect([countOwn(all, 0), countOwn(open, 0)]).toEqual([1, 2]);
});

test("a failure that repeats keeps its place", () => {
  expect(layout([defect("1", { last_seen: 9, count: 5 }), defect("2")])).toEqual([
    "needs_review 2,1",
  ]);
});
