import { useIsMutating, useMutation } from "@tanstack/react-query";

import type { Candidate, Defect } from "../../api/generated";
import { refresh } from "../../api/live";
import { showError } from "../../components/toasts";

/** Runs one call at a time that proves a candidate of the defect, and then shows that candidate. */
export function useNewProof(defect: Defect, onChoose: (id: string) => void) {
  const mutationKey = ["new proof", defect.id];
  const { mutate } = useMutation({
    mutationKey,
    mutationFn: (call: () => Promise<Candidate>) => call(),
    onSuccess: async (proven) => {
      await refresh();
      onChoose(proven.id);
    },
    onError: showError,
  });
  return { prove: mutate, isWaiting: useIsMutating({ mutationKey }) > 0 };
}
