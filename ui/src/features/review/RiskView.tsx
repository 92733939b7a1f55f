import type { Candidate, Place } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Fact, Facts } from "../../components/Facts";
import { Prose } from "../../components/Prose";
import { Disclosure } from "../../components/Section";
import { Status } from "../../components/Status";
import { CONCERNS, RISK_LEVELS, ROUTES } from "../../text/words";
import { claimantOf } from "./standing";

/** One line, and what adds to the risk. The arithmetic is folded. */
export function RiskView({ candidate }: { candidate: Candidate }) {
  const { score, level, route, factors, bars, asks } = candidate.risk;
  if (score === null || level === null) return <Bullets>{bars}</Bullets>;
  const title = (
    <>
      <Status
        state={
          claimantOf(candidate) === null
            ? RISK_LEVELS[level]
            : { word: "Risk not checked here", tone: "waiting" }
        }
      />{" "}
      {ROUTES[route]}
      {asks !== null && `, from ${asks}`}
    </>
  );
  const places = factors
    .filter((it) => it.score > 0)
    .flatMap(({ name, lines }) => lines.map((line) => ({ name, ...line })));
  return (
    <section className="summary-line" aria-label="Risk">
      <Disclosure title={title} open={level === "high"}>
        <div className="stack">
          {bars.length > 0 && (
            <div>
              <p>Auto-merge is blocked because:</p>
              <Bullets>{bars}</Bullets>
            </div>
          )}
          <Disclosure title={`How the score of ${score.toFixed(2)} adds up`}>
            <Facts>
              {factors.map(({ name, score, weight }) => (
                <Fact key={name} name={CONCERNS[name]}>
                  {score.toFixed(2)}, with a weight of {weight.toFixed(2)}
                </Fact>
              ))}
            </Facts>
          </Disclosure>
        </div>
      </Disclosure>
      <ul className="risk">
        {places.map(({ name, place, reason }, index) => (
          <li key={index}>
            <button type="button" onClick={() => showLine(place)}>
              {CONCERNS[name]}:{" "}
              <code>
                {place.file}:{place.line}
              </code>{" "}
              <span className="soft">
                <Prose>{reason}</Prose>
              </span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function showLine({ file, line, removed }: Place) {
  const inFile = `.diff-file[aria-label="${CSS.escape(file)}"]`;
  const side = removed ? "old" : "new";
  const shown =
    document.querySelector(`${inFile} [data-${side}="${line}"]`) ??
    document.querySelector(`${inFile} [data-${side}s~="${line}"]`) ??
    document.querySelector(inFile);
  shown?.closest<HTMLElement>(".hunk")?.focus({ preventScroll: true });
  shown?.scrollIntoView({ block: "center" });
}
