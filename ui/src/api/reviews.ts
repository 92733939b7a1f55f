import { queryOptions } from "@tanstack/react-query";

import { engine } from "./generated";

export const reviewQueries = {
  all: queryOptions({
    queryKey: ["reviews"],
    queryFn: () => engine.reviews(),
    staleTime: Infinity,
  }),
  /** A review's id is made of its two trees, so its diff never changes. */
  diff: (id: string) =>
    queryOptions({
      queryKey: ["review-diff", id],
      queryFn: () => engine.reviewDiff(id),
      staleTime: Infinity,
    }),
  files: (id: string) =>
    queryOptions({
      queryKey: ["reviewed-files", id],
      queryFn: () => engine.reviewedFiles(id),
      staleTime: Infinity,
    }),
};
