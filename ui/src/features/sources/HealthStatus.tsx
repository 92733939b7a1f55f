import type { Health } from "../../api/generated";
import { Status } from "../../components/Status";
import { useNow } from "../../components/Time";
import { stateOf } from "./health";

export function HealthStatus({ health }: { health: Health }) {
  return <Status state={stateOf(health, useNow(30_000))} />;
}
