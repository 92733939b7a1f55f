import {
  CircleAlert,
  CircleCheck,
  CircleDot,
  CircleMinus,
  CircleX,
  Clock,
  LoaderCircle,
} from "lucide-react";

import type { State, Tone } from "../text/words";

const ICONS = {
  good: CircleCheck,
  bad: CircleX,
  warning: CircleAlert,
  attention: CircleDot,
  busy: LoaderCircle,
  waiting: Clock,
  quiet: CircleMinus,
} satisfies Record<Tone, unknown>;

export function ToneIcon({ tone }: { tone: Tone }) {
  const Icon = ICONS[tone];
  return <Icon className={`tone-${tone} ${tone === "busy" ? "spin" : ""}`} aria-hidden />;
}

export const Spinner = () => <LoaderCircle className="spin" aria-hidden />;

export function Status({ state }: { state: State }) {
  return (
    <span className={`status tone-${state.tone}`}>
      <ToneIcon tone={state.tone} />
      {state.word}
    </span>
  );
}
