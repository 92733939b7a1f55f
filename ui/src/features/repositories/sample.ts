import { useIsMutating, useMutation } from "@tanstack/react-query";

import { useAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { showError } from "../../components/toasts";
import { startRepair } from "../activity/repairs";

const mutationKey = ["sample"];

export const useIsMakingSample = () => useIsMutating({ mutationKey }) > 0;

export function useSampleAction() {
  const sample = useMutation({
    mutationKey,
    mutationFn: engine.createDemo,
    onSuccess: ({ path }) => startRepair(path),
    onError: showError,
  });
  useAction("trySample", () => sample.mutate(), !sample.isPending);
}
