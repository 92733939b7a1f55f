import { useQueries } from "@tanstack/react-query";

import type { Repository } from "../../api/generated";
import { queries } from "../../api/queries";
import { Section } from "../../components/Section";
import { Status } from "../../components/Status";
import { labelAmong } from "../../text/format";
import { ADVICE } from "../../text/words";

interface Props {
  repositories: Repository[];
  onChoose: (path: string) => void;
}

export function AutoMergeAdvice({ repositories, onChoose }: Props) {
  const records = useQueries({ queries: repositories.map(({ path }) => queries.trust(path)) });
  return (
    <Section title="Should auto-merge be on?">
      <ul className="card advice">
        {repositories.map((repository, index) => {
          const trust = records[index]?.data;
          return (
            <li key={repository.path}>
              <button
                type="button"
                className="lead row-title"
                onClick={() => onChoose(repository.path)}
              >
                {labelAmong(repositories, repository)}
              </button>
              <span className="soft">
                {trust &&
                  (trust.branch === null ? "Off" : trust.suspended === null ? "On" : "Suspended")}
              </span>
              {trust && (
                <div>
                  <Status state={ADVICE[trust.advice.kind]} />
                  <p className="soft">{trust.advice.reason}</p>
                </div>
              )}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
