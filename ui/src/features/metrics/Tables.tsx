import type { Dimension, Metrics, Rate, Route } from "../../api/generated";
import { RateView } from "../../components/RateView";
import { Table } from "../../components/Table";
import { Section } from "../../components/Section";
import { DIMENSIONS, LEVELS, OBJECTIONS, ROUTES } from "../../text/words";
import { Behind } from "./Lead";

interface Share {
  label: string;
  figure: string;
  rate: Rate;
  group?: [Dimension, string];
}

export function LeadingRate({ rate, ...behind }: Share) {
  return (
    <Behind {...behind} disabled={rate.count === 0}>
      <RateView of={rate} />
    </Behind>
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
        <p className="soft">No data</p>
      ) : (
        <Table
          headings={[what, of]}
          rows={shares.map((share) => [
            share.label,
            <div key="share" className="share">
              <div className="share-bar">
                <div style={{ width: `${(share.rate.rate ?? 0) * 100}%` }} />
              </div>
              <LeadingRate {...share} />
            </div>,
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
  return <Shares title="Funnel" headings={["Defects", "Of those received"]} shares={shares} />;
}

export function Rejections({ metrics: { rejections } }: { metrics: Metrics }) {
  const shares = rejections
    .toSorted((a, b) => b.count - a.count)
    .map((rate) => ({ label: OBJECTIONS[rate.category], figure: rate.category, rate }));
  return (
    <Shares
      title="Reasons for rejection"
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
    label: `Route ${route}, of verified`,
    figure: route,
    rate: metrics.routes[route],
  }));
  const shares = [
    own("Verified, of screened edits", "screening"),
    own("Built", "build_rate"),
    own("Passed tests, of built", "test_rate"),
    ...routes,
    own("Merged unread, of landed", "auto_merged"),
  ];
  return <Shares title="Candidates" headings={["Measure", "Rate"]} shares={shares} />;
}

export function ByConfidence({ metrics: { confidence } }: { metrics: Metrics }) {
  return (
    <Section title="By confidence">
      <Table
        headings={["Level", "Verified", "Accepted, of those decided", "Kept, of those landed"]}
        rows={confidence.map(({ level, verified, adoption, kept }) => [
          LEVELS[level].word,
          verified,
          <RateView key="adoption" of={adoption} />,
          <RateView key="kept" of={kept} />,
        ])}
      />
    </Section>
  );
}

const COLUMNS = {
  build_rate: "Built",
  machine_pass: "Machine pass",
  adoption: "Human adoption",
  revert_rate: "Reverted",
};

export function Breakdown({ metrics: { by, groups } }: { metrics: Metrics }) {
  const figures = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
  return (
    <Section title={`By ${DIMENSIONS[by].toLowerCase()}`}>
      {groups.length === 0 ? (
        <p className="soft">No data</p>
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
              {it.cost.total.toFixed(2)}
              {it.cost.unpriced_calls > 0 && " or more"}
            </Behind>,
          ])}
        />
      )}
    </Section>
  );
}
