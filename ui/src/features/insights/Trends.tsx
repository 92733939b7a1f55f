import type { ReactNode } from "react";
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceArea,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";

import type { Insights, Period } from "../../api/generated";
import { RateView } from "../../components/RateView";
import { Section } from "../../components/Section";
import { dollars, duration, percent } from "../../text/format";
import { dayOf } from "./Headline";

const TICK = { fill: "var(--text-soft)", fontSize: 11 };
const STILL = { isAnimationActive: false };
const LINE = {
  ...STILL,
  stroke: "var(--accent)",
  strokeWidth: 2,
  connectNulls: true,
  dot: { r: 2, fill: "var(--accent)" },
};

export function Trends({ insights }: { insights: Insights }) {
  return (
    <div className="report-trends">
      <Chart
        insights={insights}
        title="Defects each week"
        legend="Coloured: fixed by Darner"
        tick={String}
        isCount
        tip={(it) => (
          <>
            Fixed: <RateView of={it.fixed} />
          </>
        )}
      >
        <Bar {...STILL} stackId="all" dataKey="fixed.count" fill="var(--accent)" />
        <Bar
          {...STILL}
          stackId="all"
          dataKey={({ fixed }: Period) => fixed.of - fixed.count}
          fill="var(--line-strong)"
        />
      </Chart>
      <Chart
        insights={insights}
        title="Its patches accepted"
        top={1}
        tick={(it) => `${percent(it)}%`}
        tip={(it) => <RateView of={it.adoption} />}
      >
        <Line {...LINE} dataKey="adoption.rate" />
      </Chart>
      <Chart
        insights={insights}
        title="Median time to a fix"
        tick={(it) => (it === 0 ? "0" : duration(it))}
        tip={({ time_to_fix: { median } }) => (median === null ? "No fixes" : duration(median))}
      >
        <Line {...LINE} dataKey="time_to_fix.median" />
      </Chart>
      <Chart
        insights={insights}
        title="Cost of models"
        tick={(it) => `$${it}`}
        tip={(it) => dollars(it.cost)}
      >
        <Bar {...STILL} dataKey="cost" fill="var(--accent)" />
      </Chart>
    </div>
  );
}

interface Props {
  insights: Insights;
  title: string;
  legend?: string;
  top?: number;
  isCount?: boolean;
  tick: (value: number) => string;
  tip: (week: Period) => ReactNode;
  children: ReactNode;
}

/** The weeks of both periods. Those of the period before have a shaded background. */
function Chart({ insights: { weeks }, title, legend, top, isCount, tick, tip, children }: Props) {
  return (
    <Section title={title} aside={legend && <span className="details">{legend}</span>}>
      <div className="card chart">
        <ComposedChart
          responsive
          width="100%"
          height={140}
          data={weeks}
          title={title}
          margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
        >
          <ReferenceArea
            x1={weeks[0]?.from}
            x2={weeks[weeks.length / 2 - 1]?.from}
            fill="var(--hover)"
            fillOpacity={0.7}
          />
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis
            dataKey="from"
            scale="band"
            tickFormatter={dayOf}
            tick={TICK}
            tickLine={false}
            stroke="var(--line-strong)"
            height={22}
            minTickGap={16}
          />
          <YAxis
            domain={[0, top ?? "auto"]}
            allowDecimals={!isCount}
            tickCount={3}
            tickFormatter={tick}
            tick={TICK}
            tickLine={false}
            axisLine={false}
            width={54}
          />
          <Tooltip
            {...STILL}
            filterNull={false}
            cursor={{ stroke: "var(--line-strong)" }}
            content={({ label }) => {
              const week = weeks.find(({ from }) => from === label);
              return (
                week && (
                  <div className="chart-tip">
                    <p className="soft">Week of {dayOf(week.from)}</p>
                    {tip(week)}
                  </div>
                )
              );
            }}
          />
          {children}
        </ComposedChart>
      </div>
    </Section>
  );
}
