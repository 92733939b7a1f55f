import { useState } from "react";

import type { EvalGroup, EvalReport, Plan, Scores, Traits } from "../../../api/generated";
import { Fact, Facts, Figures } from "../../../components/Facts";
import { RateView, WaitView } from "../../../components/RateView";
import { Table } from "../../../components/Table";
import { Disclosure, Section } from "../../../components/Section";
import { count, dollars, duration, percent } from "../../../text/format";
import { Toggles } from "../Toggles";
import { isReview, METRICS, PIPELINES, TRAITS, type Metric } from "../words";

const RATES = Object.keys(METRICS) as Metric[];

const costOf = ({ spend: { cost, calls } }: Scores) =>
  cost !== null ? dollars(cost) : calls === 0 ? "None" : "Unknown";

export function Headline({ scores }: { scores: Scores }) {
  const { spend, unlabelled, agreement_with_opinions } = scores;
  return (
    <div className="eval-headline">
      <Figures>
        {RATES.map((metric) => (
          <Fact key={metric} name={METRICS[metric]}>
            <RateView of={scores[metric]} />
          </Fact>
        ))}
        <Fact name="Cost">
          <span className="rate">
            {costOf(scores)}{" "}
            <span className="soft">
              {count(spend.calls, "call")}, {count(spend.tokens, "token")}
            </span>
          </span>
        </Fact>
        <Fact name="Time for a trial">
          <WaitView of={scores.time} />
        </Fact>
      </Figures>
      {agreement_with_opinions && (
        <p className="row-note">
          Same as the human fix if a model's opinions count too:{" "}
          <RateView of={agreement_with_opinions} />
        </p>
      )}
      {unlabelled > 0 && (
        <p className="row-note">
          No person has labelled {count(unlabelled, "passing trial")} whose patch differs from the
          human fix.
        </p>
      )}
    </div>
  );
}

export function Repeats({ report: { pass_at, spread } }: { report: EvalReport }) {
  if (pass_at.length < 2) return null;
  return (
    <Section title="Repeats">
      <Table
        headings={["Repairs", "Chance of a verified patch"]}
        rows={pass_at.map(({ k, rate, low, high, bugs }) => [
          `pass@${k}`,
          <span key={k} className="rate">
            {percent(rate)}%{" "}
            <span className="soft">
              over {count(bugs, "bug")}, {percent(low)}–{percent(high)}%
            </span>
          </span>,
        ])}
      />
      {spread && (
        <p className="row-note">
          From one repeat to the next, {percent(spread.lowest)}% to {percent(spread.highest)}% were
          verified, with a standard deviation of {percent(spread.deviation)} points.
        </p>
      )}
    </Section>
  );
}

export function Groups({ groups }: { groups: EvalGroup[] }) {
  const [by, setBy] = useState<keyof Traits>("category");
  if (groups.length === 0) return null;
  return (
    <Section
      title="By kind of bug"
      aside={
        <Toggles
          label="Group by"
          options={Object.entries(TRAITS) as [keyof Traits, string][]}
          pressed={[by]}
          onPress={setBy}
        />
      }
    >
      <Table
        headings={[TRAITS[by], ...Object.values(METRICS), "Cost", "Median time"]}
        rows={groups
          .filter((group) => group.by === by)
          .map(({ name, scores }) => [
            name,
            ...RATES.map((metric) => <RateView key={metric} of={scores[metric]} />),
            costOf(scores),
            scores.time.median !== null && duration(scores.time.median),
          ])}
      />
    </Section>
  );
}

export function Configuration({ plan }: { plan: Plan }) {
  return (
    <Disclosure title="Configuration">
      <div className="card">
        <Facts>
          <Fact name="Pipeline">{PIPELINES[plan.pipeline]}</Fact>
          {plan.model && <Fact name="Model">{plan.model}</Fact>}
          {plan.settings && <Fact name="Settings">{plan.settings}</Fact>}
          {plan.judge && <Fact name="Judge">{plan.judge}</Fact>}
          <Fact name="Repeats">{plan.repeats}</Fact>
          {!isReview(plan.pipeline) && (
            <Fact name="Budget">{duration(plan.budget)} for each search</Fact>
          )}
          {plan.tested.length > 0 && (
            <>
              <Fact name="Tested">
                <code>{plan.tested.join(", ")}</code>
              </Fact>
              <Fact name="All prompts">
                <code>{Object.values(plan.prompts).join(", ")}</code>
              </Fact>
            </>
          )}
        </Facts>
      </div>
    </Disclosure>
  );
}
