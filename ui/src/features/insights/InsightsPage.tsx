import "./insights.css";

import { useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useRef, useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import type { Dimension, Insights } from "../../api/generated";
import { queries } from "../../api/queries";
import { Empty } from "../../components/Empty";
import { Fact, Figures } from "../../components/Facts";
import { SelectField } from "../../components/FormDialog";
import { ItemHeader } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { WaitView } from "../../components/RateView";
import { Disclosure } from "../../components/Section";
import { createStore } from "../../store";
import { labelAmong } from "../../text/format";
import { DIMENSIONS } from "../../text/words";
import { Options } from "../evaluation/Options";
import { AutoMerge } from "../repositories/AutoMerge";
import { AutoMergeAdvice } from "./AutoMergeAdvice";
import { ExportDialog } from "./ExportDialog";
import { Headline } from "./Headline";
import { Behind, Scope } from "./Lead";
import { Breakdown, Calibration, Candidates, Funnel, Rejections, Resolutions } from "./Tables";
import { Trends } from "./Trends";

const PERIODS = {
  1: "This week",
  4: "Last 4 weeks",
  13: "Last 13 weeks",
  26: "Last 26 weeks",
  52: "Last 52 weeks",
};

/** Kept while one follows a figure to the queue and back. */
const choice = createStore<{ path: string | null; weeks: keyof typeof PERIODS; by: Dimension }>({
  path: null,
  weeks: 4,
  by: "source",
});

export function InsightsPage() {
  const chosen = choice.useValue();
  const repositories = useQuery(queries.repositories).data ?? [];
  const repository = repositories.find((it) => it.path === chosen.path);
  const path = repository?.path ?? null;
  const only = repositories.length === 1 ? repositories[0] : repository;
  const query = useQuery(queries.insights(path, chosen.weeks));
  const hasData = query.data?.weeks.some(({ fixed }) => fixed.of > 0) ?? false;
  const report = useRef<HTMLDivElement>(null);
  const [isExporting, setExporting] = useState(false);
  useAction("exportInsights", () => setExporting(true), hasData);

  return (
    <div className="listing-item insights">
      <ItemHeader title="Insights" details={<span>Select a figure to see its defects</span>}>
        <SelectField
          name="repository"
          label=""
          aria-label="Repository"
          value={path ?? ""}
          onChange={({ target }) => choice.set({ ...chosen, path: target.value || null })}
        >
          <option value="">All repositories</option>
          <Options
            of={Object.fromEntries(
              repositories.map((it) => [it.path, labelAmong(repositories, it)]),
            )}
          />
        </SelectField>
        <SelectField
          name="weeks"
          label=""
          aria-label="Period"
          value={chosen.weeks}
          onChange={({ target }) =>
            choice.set({ ...chosen, weeks: Number(target.value) as keyof typeof PERIODS })
          }
        >
          <Options of={PERIODS} />
        </SelectField>
        <ActionButton action="exportInsights" disabled={!hasData}>
          Export…
        </ActionButton>
      </ItemHeader>
      <Loaded query={query} loading="Counting">
        {(insights) =>
          hasData ? (
            <Scope value={{ path, since: insights.current.from }}>
              <div className="item-body">
                <div className="report" ref={report}>
                  <Headline
                    insights={insights}
                    subject={only ? labelAmong(repositories, only) : "All repositories"}
                  />
                  <Findings insights={insights} />
                  <AutoMergeAdvice
                    repositories={only ? [only] : repositories}
                    onChoose={(it) => choice.set({ ...chosen, path: it })}
                  />
                </div>
                {only && <AutoMerge path={only.path} />}
                <Disclosure title="More figures">
                  <Details path={path} since={insights.current.from} />
                </Disclosure>
              </div>
            </Scope>
          ) : (
            <Empty
              icon={<ChartColumn />}
              title="No defects in this period"
              action={<ActionButton action="goToRepositories" />}
            >
              Choose a longer period, start a repair, or connect a source.
            </Empty>
          )
        }
      </Loaded>
      {isExporting && (
        <ExportDialog
          path={path}
          weeks={chosen.weeks}
          report={report}
          onClose={() => setExporting(false)}
        />
      )}
    </div>
  );
}

function Findings({ insights }: { insights: Insights }) {
  const period = insights.current;
  return (
    <>
      <Trends insights={insights} />
      <div className="report-columns">
        <Resolutions period={period} ofMisses />
        <Resolutions period={period} ofMisses={false} />
        <Calibration period={period} />
        <Rejections period={period} />
      </div>
    </>
  );
}

/** These count every patch, also those that people brought. */
function Details({ path, since }: { path: string | null; since: string }) {
  const chosen = choice.useValue();
  const by = (
    <SelectField
      name="by"
      label=""
      aria-label="Compare by"
      value={chosen.by}
      onChange={({ target }) => choice.set({ ...chosen, by: target.value as Dimension })}
    >
      <Options of={DIMENSIONS} />
    </SelectField>
  );
  return (
    <Loaded query={useQuery(queries.metrics(path, chosen.by, since))} loading="Counting">
      {(metrics) => (
        <div className="stack">
          <p className="soft">
            These count all patches, also those that people brought. {metrics.gap}
          </p>
          <Figures>
            <Fact name="Time to a verified patch">
              <Behind
                label="Verified"
                figure="time_to_verified"
                disabled={metrics.time_to_verified.of === 0}
              >
                <WaitView of={metrics.time_to_verified} />
              </Behind>
            </Fact>
            <Fact name="Time to a decision">
              <Behind
                label="Decided"
                figure="time_to_decision"
                disabled={metrics.time_to_decision.of === 0}
              >
                <WaitView of={metrics.time_to_decision} />
              </Behind>
            </Fact>
          </Figures>
          <div className="report-columns">
            <Funnel metrics={metrics} />
            <Candidates metrics={metrics} />
          </div>
          <Breakdown metrics={metrics} choice={by} />
        </div>
      )}
    </Loaded>
  );
}
