import type { ReactNode } from "react";

import type { Dimension, Metrics, Period, Rate, Route } from "../../api/generated";
import { RateView } from "../../components/RateView";
import { Table } from "../../components/Table";
import { Section } from "../../components/Section";
import { dollars } from "../../text/format";
import { DIMENSIONS, LEVELS, OBJECTIONS, ROUTES } from "../../text/words";
import { Behind } from "./Lead";

interface Share {
  label: string;
  figure: string;
  rate: Rate;
  group?: [Dimension, string];
}

function LeadingRate({ rate, ...behind }: Share) {
  return (
    <Behind {...behind} disabled={rate.count === 0}>
      <RateView of={rate} />
    </Behind>
  );
}

function Bar({ rate, children }: { rate: Rate; children: ReactNode }) {
  return (
    <div className="share">
      <div className="share-bar">
        <div style={{ width: `${(rate.rate ?? 0) * 100}%` }} />
      </div>
      {children}
    </div>
  );
}

function Shares({
  title,
  headings: [what, of],
  shares,
}: {
  title: string;
  headings: [string, string];
  shares: Share[];
}) {
  return (
    <Section title={title}>
      {shares.length === 0 ? (
        <p className="soft">None in this period.</p>
      ) : (
        <Table
          headings={[what, of]}
          rows={shares.map((share) => [
            share.label,
            <Bar key="share" rate={share.rate}>
              <LeadingRate {...share} />
            </Bar>,
          ])}
        />
      )}
    </Section>
  );
}

export function Funnel({ metrics: { funnel } }: { metrics: Metrics }) {
  const shares = funnel.map((rate) => ({
    label: rate.name.charAt(0).toUpperCase() + rate.name.slice(1),
    figure: rate.name,
    rate,
  }));
  return (
    <Shares title="How far defects got" headings={["Step", "Of all defects"]} shares={shares} />
  );
}

export function Rejections({ period: { rejections } }: { period: Period }) {
  const shares = rejections
    .toSorted((a, b) => b.count - a.count)
    .map((rate) => ({ label: OBJECTIONS[rate.category], figure: rate.category, rate }));
  return (
    <Shares
      title="Why people rejected its patches"
      headings={["Reason", "Of all rejections"]}
      shares={shares}
    />
  );
}

export function Candidates({ metrics }: { metrics: Metrics }) {
  const own = (
    label: string,
    figure: "screening" | "build_rate" | "test_rate" | "auto_merged",
  ) => ({ label, figure, rate: metrics[figure] });
  const routes = (Object.keys(ROUTES) as Route[]).map((route) => ({
    label: `${ROUTES[route]}, of verified`,
    figure: route,
    rate: metrics.routes[route],
  }));
  const shares = [
    own("Verified, of all edits tried", "screening"),
    own("Built", "build_rate"),
    own("Passed tests, of built", "test_rate"),
    ...routes,
    own("Merged automatically, of landed", "auto_merged"),
  ];
  return <Shares title="Patches" headings={["Measure", "Rate"]} shares={shares} />;
}

/** Every defect is in one of the two tables, so their counts add up to the headline's. */
export function Resolutions({ period, ofMisses }: { period: Period; ofMisses: boolean }) {
  const shares = period.resolutions
    .filter((it) => it.is_a_miss === ofMisses)
    .toSorted((a, b) => b.count - a.count)
    .map((rate) => ({ label: rate.words, figure: `resolution.${rate.resolution}`, rate }));
  return (
    <Shares
      title={ofMisses ? "Where Darner failed" : "The other defects"}
      headings={[ofMisses ? "Why" : "What happened", "Of all defects"]}
      shares={shares}
    />
  );
}

export function Calibration({ period: { confidence } }: { period: Period }) {
  return (
    <Section title="How often each confidence was right">
      <Table
        headings={["Darner said", "Accepted and kept"]}
        rows={confidence.map(({ level, right }) => [
          LEVELS[level].word,
          <Bar key="right" rate={right}>
            <RateView of={right} />
          </Bar>,
        ])}
      />
      <p className="row-note">Of the patches that were accepted, or rejected as faulty.</p>
    </Section>
  );
}

const COLUMNS = {
  build_rate: "Built",
  machine_pass: "Verified",
  adoption: "Accepted",
  revert_rate: "Reverted",
};

export function Breakdown({
  metrics: { by, groups },
  choice,
}: {
  metrics: Metrics;
  choice: ReactNode;
}) {
  const figures = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
  return (
    <Section title="Compared" aside={choice}>
      {groups.length === 0 ? (
        <p className="soft">None in this period.</p>
      ) : (
        <Table
          headings={[DIMENSIONS[by], ...Object.values(COLUMNS), "Cost"]}
          rows={groups.map((it) => [
            it.name,
            ...figures.map((figure) => (
              <LeadingRate
                key={figure}
                label={COLUMNS[figure]}
                figure={figure}
                rate={it[figure]}
                group={[by, it.name]}
              />
            )),
            <Behind
              key="cost"
              label="Model calls"
              figure="cost"
              group={[by, it.name]}
              disabled={it.cost.calls === 0}
            >
              {dollars(it.cost.total)}
              {it.cost.unpriced_calls > 0 && " or more"}
            </Behind>,
          ])}
        />
      )}
    </Section>
  );
}
