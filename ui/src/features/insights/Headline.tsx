import { ArrowDown, ArrowUp } from "lucide-react";

import type { Insights, Period, Rate } from "../../api/generated";
import { Fact, Figures } from "../../components/Facts";
import { RateView } from "../../components/RateView";
import { count, dollars, duration, percent } from "../../text/format";
import { Behind } from "./Lead";

export const dayOf = (date: string) =>
  new Date(date).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });

interface Measure {
  name: string;
  /** The engine's name for the defects behind it. */
  figure: string;
  rate?: (period: Period) => Rate;
  value: (period: Period) => number | null;
  words: (value: number) => string;
  better?: "more" | "less";
}

const share = (rate: (period: Period) => Rate) => ({
  rate,
  value: (period: Period) => rate(period).rate,
  words: (value: number) => `${percent(value)}%`,
});

const MEASURES: Measure[] = [
  {
    name: "Fixed by Darner",
    figure: "resolution.fixed",
    ...share((it) => it.fixed),
    better: "more",
  },
  {
    name: "Its patches accepted",
    figure: "own_adoption",
    ...share((it) => it.adoption),
    better: "more",
  },
  {
    name: "Reverted",
    figure: "own_reverts",
    ...share((it) => it.reverted),
    better: "less",
  },
  {
    name: "Median time to a fix",
    figure: "resolution.fixed",
    value: (it) => it.time_to_fix.median,
    words: duration,
    better: "less",
  },
  {
    name: "Cost of models",
    figure: "cost",
    value: (it) => (it.fixed.of > 0 ? it.cost : null),
    words: dollars,
  },
];

export function Headline({ insights, subject }: { insights: Insights; subject: string }) {
  const { headline, current, previous, weeks } = insights;
  const length = weeks.length / 2;
  return (
    <>
      <header className="report-headline">
        <h2>{headline}</h2>
        <p className="soft">
          {subject}. Defects first seen since {dayOf(current.from)}, {current.from.slice(0, 4)},
          compared with the {length === 1 ? "week" : count(length, "week")} before.
          {current.unpriced_calls > 0 &&
            ` The cost leaves out ${count(current.unpriced_calls, "call")} to models with no known price.`}
        </p>
      </header>
      <Figures>
        {MEASURES.map((measure) => (
          <Tile key={measure.name} measure={measure} current={current} previous={previous} />
        ))}
      </Figures>
    </>
  );
}

function Tile({
  measure,
  current,
  previous,
}: {
  measure: Measure;
  current: Period;
  previous: Period;
}) {
  const { name, figure, rate, value, words, better } = measure;
  const [now, before] = [value(current), value(previous)];
  const change =
    now === null || before === null || words(now) === words(before)
      ? null
      : now > before
        ? "more"
        : "less";
  const Arrow = change === "more" ? ArrowUp : ArrowDown;
  return (
    <Fact name={name}>
      <Behind label={name} figure={figure} disabled={!now}>
        {rate ? (
          <RateView of={rate(current)} />
        ) : now === null ? (
          <span className="soft">No data</span>
        ) : (
          words(now)
        )}
      </Behind>
      <span
        className={`change ${change && better ? (change === better ? "tone-good" : "tone-warning") : "soft"}`}
      >
        {change && <Arrow aria-hidden />}
        {before === null
          ? "No data before"
          : change
            ? `from ${words(before)}`
            : `${words(before)} before`}
      </span>
    </Fact>
  );
}
