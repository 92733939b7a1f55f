import { useQuery } from "@tanstack/react-query";

import { evaluationQueries } from "../../../api/evaluation";
import type { Comparison, Difference, EvalReport } from "../../../api/generated";
import { Button } from "../../../components/Button";
import { Loaded } from "../../../components/Loaded";
import { Notice } from "../../../components/Notice";
import { RateView } from "../../../components/RateView";
import { Table } from "../../../components/Table";
import { count, percent } from "../../../text/format";
import { isReview, labelledBy, METRICS, REVIEW_METRICS, STANDINGS } from "../words";

const NAMES: Record<string, string | undefined> = { ...METRICS, ...REVIEW_METRICS };

interface Props {
  baseline: EvalReport;
  candidate: EvalReport;
}

export function ComparisonView(props: Props) {
  // Until a run ends, the bugs that it has yet to reach would read as a regression.
  const live = [props.candidate, props.baseline].find(({ state }) => state === "running");
  if (!live) return <Compared {...props} />;
  return (
    <Notice tone="busy" title={`Waiting for ${live.run.name}`}>
      {live.done} of {count(live.planned, "trial")} done
    </Notice>
  );
}

function Compared({ baseline, candidate }: Props) {
  const query = useQuery(evaluationQueries.comparison(baseline, candidate));
  if (!query.isEnabled && query.isPending && !query.isFetching) {
    return (
      <Notice
        tone="warning"
        title="One of these runs is blind"
        action={
          <Button name="compare" onClick={() => void query.refetch()}>
            Compare
          </Button>
        }
      >
        Comparing them counts as a use of the blind set.
      </Notice>
    );
  }
  return (
    <Loaded query={query} loading="Comparing">
      {(comparison) => <Differences of={comparison} />}
    </Loaded>
  );
}

function Differences({
  of: { standing, summary, is_regression, bugs, differences, candidate },
}: {
  of: Comparison;
}) {
  const ofReview = isReview(candidate.plan.pipeline);
  return (
    <>
      <Notice tone={is_regression ? "bad" : STANDINGS[standing].tone} title={summary}>
        {is_regression ? "It counts as a regression." : "It does not count as a regression."}
      </Notice>
      {differences.length > 0 && (
        <>
          <Table
            headings={[
              "Rate",
              "Baseline",
              "This run",
              "Difference, in points",
              "p",
              ofReview ? "Cases" : "Bugs",
            ]}
            rows={differences.map((it) => [
              nameOf(it),
              <Figure key="baseline" of={it} side="baseline" />,
              <Figure key="candidate" of={it} side="candidate" />,
              <Points key="difference" of={it} />,
              <span key="p" className="rate">
                {it.p_value < 0.001 ? "<0.001" : it.p_value.toFixed(3)}{" "}
                <span className="soft">
                  {it.is_significant ? "significant" : "not significant"}
                </span>
              </span>,
              <span key="bugs" className="row-note">
                {it.better}&nbsp;better, {it.worse}&nbsp;worse
              </span>,
            ])}
          />
          <p className="row-note">
            Over the {count(bugs, ofReview ? "case" : "bug")} that both ran, with 95% intervals.
            {differences.some((it) => !it.is_headline) && " * Not a headline rate."}
          </p>
        </>
      )}
    </>
  );
}

const nameOf = ({ metric, label_source, is_headline }: Difference) =>
  (NAMES[metric] ?? metric) +
  (label_source && `, ${labelledBy(label_source).toLowerCase()}`) +
  (is_headline ? "" : " *");

/** F1 is no share of anything, so it has no count. */
const Figure = ({ of, side }: { of: Difference; side: "baseline" | "candidate" }) =>
  of.metric === "f1" ? `${percent(of[side].rate)}%` : <RateView of={of[side]} />;

function signed(share: number) {
  const points = Math.round(share * 100);
  return points === 0 ? "0" : `${points > 0 ? "+" : "−"}${Math.abs(points)}`;
}

function Points({ of: { difference, low, high, is_significant } }: { of: Difference }) {
  const tone = !is_significant ? "" : difference > 0 ? "tone-good" : "tone-bad";
  return (
    <span className={`rate ${tone}`}>
      {signed(difference)}{" "}
      <span className="soft">
        {signed(low)} to {signed(high)}
      </span>
    </span>
  );
}
