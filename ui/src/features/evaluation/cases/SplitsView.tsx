import { useQuery } from "@tanstack/react-query";

import { evaluationQueries } from "../../../api/evaluation";
import type { CaseRow, SplitReport } from "../../../api/generated";
import { Loaded } from "../../../components/Loaded";
import { Notice } from "../../../components/Notice";
import { Table } from "../../../components/Table";
import { Section } from "../../../components/Section";
import { count, percent, times } from "../../../text/format";
import { caseFilter, EVERY_CASE, show } from "../view";
import { day, LEAKS, SPLIT_USES, SPLITS } from "../words";

const MOST_SHOWN = 100;

export function SplitsView() {
  return (
    <Loaded query={useQuery(evaluationQueries.splits)} loading="Looking for leaks">
      {(report) => (
        <div className="item-body splits" tabIndex={0}>
          <Sizes report={report} />
          <Section title="Leaks" aside={<Total of={report.leaks} />}>
            {report.leaks.length === 0 && <Notice tone="good" title="No leak was found" />}
            {report.leaks.slice(0, MOST_SHOWN).map(({ kind, detail }, index) => (
              <Notice key={index} tone="warning" title={LEAKS[kind]}>
                {detail}
              </Notice>
            ))}
          </Section>
          <Duplicates report={report} />
        </div>
      )}
    </Loaded>
  );
}

const Total = ({ of: { length } }: { of: unknown[] }) =>
  length > MOST_SHOWN && (
    <span className="row-note">
      The first {MOST_SHOWN} of {length.toLocaleString("en")}
    </span>
  );

function Sizes({ report: { splits, blind_uses } }: { report: SplitReport }) {
  return (
    <Section title="Splits">
      <Table
        headings={["Split", "For", "Size", "Repositories", "Dates"]}
        rows={splits.map(({ split, bugs, repositories, from, to }) => [
          SPLITS[split],
          SPLIT_USES[split],
          <button
            key="cases"
            type="button"
            className="lead"
            disabled={bugs === 0}
            onClick={() => {
              caseFilter.set({ ...EVERY_CASE, split });
              show("cases");
            }}
          >
            {count(bugs, "bug")}
          </button>,
          repositories.join(", "),
          from !== null && to !== null && [...new Set([day(from), day(to)])].join(" to "),
        ])}
      />
      <Notice
        tone="quiet"
        title={
          blind_uses === 0
            ? "The blind set has not been used"
            : `The blind set has been used ${times(blind_uses)}`
        }
      >
        Each run on it, each comparison of such a run and each export that holds it counts.
      </Notice>
    </Section>
  );
}

function Duplicates({ report: { duplicates } }: { report: SplitReport }) {
  return (
    <Section title="Near-duplicates" aside={<Total of={duplicates} />}>
      {duplicates.length === 0 ? (
        <Notice tone="good" title="No two bugs have nearly the same fix" />
      ) : (
        <ul className="card duplicates">
          {duplicates.slice(0, MOST_SHOWN).map(({ cases: [one, other], similarity }) => (
            <li key={one.id + other.id}>
              <CaseLink to={one} />
              <CaseLink to={other} />
              <span className="soft">{percent(similarity)}% alike</span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function CaseLink({ to: { id, subject, repository, split } }: { to: CaseRow }) {
  function open() {
    caseFilter.set(EVERY_CASE);
    show("cases", id);
  }
  return (
    <button type="button" className="lead truncate" onClick={open}>
      {subject}{" "}
      <span className="row-note">
        {repository}
        {split && `, ${SPLITS[split]}`}
      </span>
    </button>
  );
}
