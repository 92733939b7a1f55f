import { useState, type ReactNode } from "react";

import type { Accuracy, EvalReport, ReviewScores } from "../../../api/generated";
import { Fact, Facts, Figures } from "../../../components/Facts";
import { RateView, WaitView } from "../../../components/RateView";
import { Table } from "../../../components/Table";
import { Section } from "../../../components/Section";
import { count, percent, spent } from "../../../text/format";
import { Toggles } from "../Toggles";
import { labelledBy, REVIEW_METRICS } from "../words";

const FIGURES: [string, (of: Accuracy) => ReactNode][] = [
  [REVIEW_METRICS.precision, (it) => <RateView of={it.precision} />],
  [REVIEW_METRICS.recall, (it) => <RateView of={it.recall} />],
  [REVIEW_METRICS.f1, (it) => `${percent(it.f1)}%`],
  ["Hallucination", (it) => <RateView of={it.hallucination} />],
];

/** Cases that people labelled are never pooled with those that a model did. */
export function ReviewHeadline({ report: { reviews, scores } }: { report: EvalReport }) {
  if (reviews.length === 0) return <p className="soft">No case has been reviewed yet.</p>;
  return (
    <div className="eval-headline">
      {reviews.map(({ label_source, cases, rows: [all] }) => (
        <Section key={label_source} title={`${labelledBy(label_source)}: ${count(cases, "case")}`}>
          <Figures>
            {FIGURES.map(([name, figure]) => (
              <Fact key={name} name={name}>
                {all && figure(all.checked)}
              </Fact>
            ))}
          </Figures>
        </Section>
      ))}
      <p className="row-note">
        Precision: of the findings reported, those expected. Recall: of those expected, the ones
        reported. Hallucination: of those reported, the ones about code that is no part of the
        change.
      </p>
      <p className="row-note">
        {scores.spend.calls > 0 && `In all ${spent(scores.spend)}. `}Time for a trial:{" "}
        <WaitView of={scores.time} />
      </p>
    </div>
  );
}

export function ReviewDetails({ scores }: { scores: ReviewScores }) {
  const [side, setSide] = useState<"checked" | "unchecked">("checked");
  const source = labelledBy(scores.label_source);
  const isEmpty = (it: Accuracy) => it.precision.of + it.recall.of === 0;
  const rows = scores.rows.filter(
    (it) => it.name === "all" || !isEmpty(it.checked) || !isEmpty(it.unchecked),
  );
  return (
    <>
      <Section
        title={`${source}: by category and difficulty`}
        aside={
          <Toggles
            label="Findings"
            options={[
              ["checked", "As reported"],
              ["unchecked", "Without stage 4"],
            ]}
            pressed={[side]}
            onPress={setSide}
          />
        }
      >
        <Table
          headings={["Kind", ...FIGURES.map(([name]) => name)]}
          rows={rows.map((row) => [
            row.name.charAt(0).toUpperCase() + row.name.slice(1),
            ...FIGURES.map(([, figure]) => figure(row[side])),
          ])}
        />
        {side === "unchecked" && (
          <p className="row-note">
            The model's findings as it gave them, with none from the tools.
          </p>
        )}
      </Section>
      <Section title={`${source}: by stage`}>
        <div className="card review-stages">
          <Facts>
            <Fact name="1. Classify: skipped, or not, as expected">
              <RateView of={scores.classified} />
            </Fact>
            <Fact name="2. Detect: expected issues that the model found">
              {scores.rows[0] && <RateView of={scores.rows[0].unchecked.recall} />}
            </Fact>
            <Fact name="3. Grade: true findings with the expected severity">
              <RateView of={scores.graded} />
            </Fact>
            <Fact name="4. Check: true findings kept">
              <RateView of={scores.true_kept} />
            </Fact>
            <Fact name="4. Check: false findings hidden">
              <RateView of={scores.false_hidden} />
            </Fact>
            <Fact name="In the end: clean changes with a false alarm">
              <RateView of={scores.false_alarms} />
            </Fact>
          </Facts>
        </div>
      </Section>
    </>
  );
}
