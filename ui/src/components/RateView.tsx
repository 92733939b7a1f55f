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
  return (
    <span className="rate">
      {percent(rate)}%{" "}
      <span className="soft" title="The count, and the 95% interval">
        {count.toLocaleString("en")}/{of.toLocaleString("en")}, {percent(low)}–{percent(high)}%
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
        median of {of}; 9 in 10 within {duration(p90)}
      </span>
    </span>
  );
}
