import { useIsMutating, useMutation } from "@tanstack/react-query";

import { useAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { refresh } from "../../api/live";
import { showError } from "../../components/toasts";
import { goTo } from "../../shell/route";
import { startRepair } from "../activity/repairs";

const mutationKey = ["sample"];

export const useIsMakingSample = () => useIsMutating({ mutationKey }) > 0;

export function useSampleAction() {
  const sample = useMutation({
    mutationKey,
    mutationFn: engine.createDemo,
    onSuccess: async ({ path }) => {
      await refresh();
      startRepair(path);
      goTo("queue");
    },
    onError: showError,
  });
  useAction("trySample", () => sample.mutate(), !sample.isPending);
}
