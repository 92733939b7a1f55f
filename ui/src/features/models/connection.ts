import { queryOptions } from "@tanstack/react-query";

import { client } from "../../api/client";
import { engine } from "../../api/generated";
import { showError, showToast } from "../../components/toasts";
import { route } from "../../shell/route";

/** It asks the model, which costs money, so only `testModel` fetches it. */
export const connectionTest = (name: string) =>
  queryOptions({
    queryKey: ["connection", name],
    queryFn: () => engine.testModel(name),
    enabled: false,
  });

/** The profile's card shows the result. On other pages a toast does. */
export function testModel(name: string) {
  const isElsewhere = () => route.get().page !== "models";
  client.query({ ...connectionTest(name), staleTime: 0 }).then(
    () => isElsewhere() && showToast({ tone: "good", title: `The model ${name} answers` }),
    (error: unknown) => isElsewhere() && showError(error),
  );
}
