import { queryOptions } from "@tanstack/react-query";

import { engine } from "./generated";

export const syncQuery = (path: string) =>
  queryOptions({
    queryKey: ["sync", path],
    queryFn: () => engine.syncState(path),
  });
