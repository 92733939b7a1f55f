import { useQuery } from "@tanstack/react-query";

import { evaluationQueries } from "../../../api/evaluation";
import { engine, type EvalReport, type EvalRun } from "../../../api/generated";
import { refresh } from "../../../api/live";
import { showError, showToast } from "../../../components/toasts";
import { createStore } from "../../../store";
import { EVAL_STATES } from "../words";

const POLL_MS = 1000;

/** By the run's id: those that this window works on, and why one could not go on. */
export const launches = createStore<
  Partial<Record<string, { isPending: boolean; error?: unknown }>>
>({});

/** Works off the run's trials, whatever the window shows meanwhile. */
export async function launch({ id, name }: EvalRun, shard: string | null, withSkipped: boolean) {
  launches.set({ ...launches.get(), [id]: { isPending: true } });
  let error: unknown;
  try {
    const { state, done, planned } = await engine.continueEval(id, shard, withSkipped);
    const { tone, word } = EVAL_STATES[state];
    showToast({ tone, title: `${word}: ${name}`, body: `${done} of ${planned} trials are done.` });
  } catch (thrown) {
    showError((error = thrown));
  }
  await refresh();
  launches.set({ ...launches.get(), [id]: { isPending: false, error } });
}

/** Newest first. A run that ends or is killed writes nothing, so only asking shows it. */
export function useEvals() {
  const own = launches.useValue();
  const isLive = ({ run, state }: EvalReport) => state === "running" || own[run.id]?.isPending;
  return useQuery({
    ...evaluationQueries.evals,
    refetchInterval: ({ state }) => (state.data?.some(isLive) ? POLL_MS : false),
    select: (reports) =>
      reports.map((it): EvalReport => (isLive(it) ? { ...it, state: "running" } : it)),
  });
}
