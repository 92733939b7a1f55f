import { expect, test } from "vitest";

import { labelAmong, percent } from "./format";

test("a percentage reads as none or all only when it is", () => {
  const shares = [0, 7 / 8665, 0.004, 2 / 3, 0.995, 0.9996, 1 - 1e-16, 1];
  expect(shares.map(percent)).toEqual(["0", "0.08", "0.4", "67", "99.5", "99.96", "100", "100"]);
});

test("repositories with one name go by the ends of their paths", () => {
  const all = ["/a/api", "/b/api", "/b/web"].map((path) => ({
    id: path,
    path,
    name: path.slice(3),
  }));
  expect(all.map((it) => labelAmong(all, it))).toEqual(["a/api", "b/api", "web"]);
});

test("repositories of one name get as much of their paths as tells them apart", () => {
  const paths = ["/a/work/shop", "/b/work/shop", "/a/play/shop", "/a/blog"];
  const all = paths.map((path) => ({ id: path, path, name: path.split("/").at(-1) ?? "" }));
  expect(all.map((it) => labelAmong(all, it))).toEqual([
    "a/work/shop",
    "b/work/shop",
    "play/shop",
    "blog",
  ]);
});
