import { useMutation } from "@tanstack/react-query";

import { client } from "../../api/client";

/** Settings are not in the store, so no event tells of a change to them. */
export function useSetupChange<T, R>(change: (given: T) => Promise<R>) {
  return useMutation({
    mutationFn: change,
    onSuccess: () =>
      client.invalidateQueries({
        predicate: ({ queryKey }) => ["models", "detection"].includes(String(queryKey[0])),
      }),
  });
}
