import "./table.css";

import type { Rate, Wait } from "../api/generated";
import { duration, percent } from "../text/format";

/** With its denominator and its 95% interval. */
export function RateView({ of: { count, of, rate, low, high } }: { of: Rate }) {
  if (rate === null) return <span className="soft">No data</span>;
  if (of === 0)
    return (
      <span className="rate">
        {percent(rate)}%{" "}
        <span className="soft" title="With nothing to count, this is its value by definition">
          0/0
        </span>
      </span>
    );
  const interval = `${percent(low)}–${percent(high)}%`;
  return (
    <span className="rate" title={`${count} of ${of}. The 95% interval is ${interval}.`}>
      {percent(rate)}%{" "}
      <span className="soft">
        {count.toLocaleString("en")}/{of.toLocaleString("en")}
        <span className="interval">, {interval}</span>
      </span>
    </span>
  );
}

export function WaitView({ of: { of, median, p90 } }: { of: Wait }) {
  if (median === null || p90 === null) return <span className="soft">No data</span>;
  return (
    <span className="rate">
      {duration(median)}{" "}
      <span className="soft">
        median of {of}, p90 {duration(p90)}
      </span>
    </span>
  );
}
