import "./metrics.css";

import { useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";

import { ActionButton } from "../../actions/ActionButton";
import type { Cost, Dimension, Metrics } from "../../api/generated";
import { queries } from "../../api/queries";
import { Empty } from "../../components/Empty";
import { Fact, Figures } from "../../components/Facts";
import { SelectField } from "../../components/FormDialog";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Notice } from "../../components/Notice";
import { WaitView } from "../../components/RateView";
import { createStore } from "../../store";
import { count, labelAmong } from "../../text/format";
import { DIMENSIONS } from "../../text/words";
import { AutoMerge } from "../repositories/AutoMerge";
import { Behind, Scope } from "./Lead";
import { Breakdown, ByConfidence, Candidates, Funnel, LeadingRate, Rejections } from "./Tables";
import { Weeks } from "./Weeks";

/** Kept while one follows a figure to the queue and back. */
const choice = createStore<{ path: string | null; by: Dimension }>({ path: null, by: "source" });

export function MetricsPage() {
  const { path, by } = choice.useValue();
  const repositories = useQuery(queries.repositories).data ?? [];
  const weeks = useQuery(queries.metrics(path, "week")).data?.groups ?? [];
  const only = repositories.length === 1 ? repositories[0]?.path : path;
  return (
    <div className="listing-item dashboard">
      <ItemHeader
        title="Dashboard"
        details={<span>Each rate has its count and 95% interval, and leads to its defects</span>}
      >
        <SelectField
          name="repository"
          label=""
          aria-label="Repository"
          value={path ?? ""}
          onChange={({ target }) => choice.set({ by, path: target.value || null })}
        >
          <option value="">All repositories</option>
          {repositories.map((repository) => (
            <option key={repository.path} value={repository.path}>
              {labelAmong(repositories, repository)}
            </option>
          ))}
        </SelectField>
        <SelectField
          name="by"
          label=""
          aria-label="Break down by"
          value={by}
          onChange={({ target }) => choice.set({ path, by: target.value as Dimension })}
        >
          {Object.entries(DIMENSIONS).map(([value, label]) => (
            <option key={value} value={value}>
              By {label.toLowerCase()}
            </option>
          ))}
        </SelectField>
      </ItemHeader>
      <Loaded query={useQuery(queries.metrics(path, by))} loading="Counting">
        {(metrics) =>
          metrics.funnel.length === 0 ? (
            <Empty
              icon={<ChartColumn />}
              title="There is no data yet"
              action={<ActionButton action="goToRepositories" />}
            >
              No defect has been received. Start a repair, or connect a source.
            </Empty>
          ) : (
            <Scope value={path}>
              <div className="item-body">
                <Headline metrics={metrics} />
                <Weeks weeks={weeks} />
                <div className="metrics-columns">
                  <Funnel metrics={metrics} />
                  <Candidates metrics={metrics} />
                </div>
                <ByConfidence metrics={metrics} />
                <Breakdown metrics={metrics} />
                <div className="metrics-columns">
                  <Rejections metrics={metrics} />
                </div>
                {only ? (
                  <AutoMerge path={only} showsPreview />
                ) : (
                  <Notice tone="quiet" title="Auto-merge is earned by each repository">
                    Choose one above to see its record, and what other thresholds would have merged.
                  </Notice>
                )}
              </div>
            </Scope>
          )
        }
      </Loaded>
    </div>
  );
}

function Headline({ metrics }: { metrics: Metrics }) {
  const rate = (name: string, figure: "machine_pass" | "adoption" | "revert_rate") => (
    <Fact name={name}>
      <LeadingRate label={name} figure={figure} rate={metrics[figure]} />
    </Fact>
  );
  const wait = (name: string, figure: "time_to_verified" | "time_to_decision") => (
    <Fact name={name}>
      <Behind label={name} figure={figure} disabled={metrics[figure].of === 0}>
        <WaitView of={metrics[figure]} />
      </Behind>
    </Fact>
  );
  return (
    <>
      <Figures>
        {rate("Machine pass rate", "machine_pass")}
        {rate("Human adoption", "adoption")}
        {rate("Reverted", "revert_rate")}
        {wait("Signal to verified", "time_to_verified")}
        {wait("Signal to decision", "time_to_decision")}
        <Fact name="Cost per accepted fix">
          <Behind label="Model calls" figure="cost" disabled={metrics.cost.calls === 0}>
            <CostView of={metrics.cost} />
          </Behind>
        </Fact>
      </Figures>
      {metrics.gap !== null && <Notice tone="warning" title={metrics.gap} />}
    </>
  );
}

function CostView({ of: { per_accepted, total, accepted, unpriced_calls } }: { of: Cost }) {
  if (per_accepted === null) {
    if (unpriced_calls === 0) return <span className="soft">No data</span>;
    return (
      <span className="rate">
        Unknown <span className="soft">{count(unpriced_calls, "call")} with no price</span>
      </span>
    );
  }
  return (
    <span className="rate">
      {per_accepted.toFixed(2)}{" "}
      <span className="soft">
        {total.toFixed(2)} for {accepted}
      </span>
    </span>
  );
}
