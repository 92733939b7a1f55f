import "./challenge.css";

import { engine, type Candidate, type Counterexample, type Defect } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Button } from "../../components/Button";
import { Fact, Facts } from "../../components/Facts";
import { Notice } from "../../components/Notice";
import { Guidance } from "../../components/Prose";
import { Disclosure } from "../../components/Section";
import { ToneIcon } from "../../components/Status";
import { Table } from "../../components/Table";
import { count, valueOf } from "../../text/format";
import { FLAWS } from "../../text/words";
import { claimantOf, isOpen, reasonsOf, standingOf } from "./standing";
import { useNewProof } from "./useNewProof";

/** More would push the diff out of view. */
const REASONS_IN_VIEW = 2;

export interface CardProps {
  defect: Defect;
  candidate: Candidate;
  onChoose: (id: string) => void;
}

/** The one that decided comes first. */
function reasonsFor(candidate: Candidate) {
  const { verdict, confidence, proof, checks, detail } = candidate;
  const claimant = claimantOf(candidate);
  const example = proof?.challenge?.counterexamples[0];
  if (claimant !== null)
    return [`The proof is from ${claimant}. Darner proves it again here before it lands.`];
  if (example) return [`${FLAWS[example.kind]}.`];
  if (verdict === "verified") return confidence.reasons;
  const decisive = checks.find((check) => check.detail === detail);
  return decisive ? reasonsOf(decisive) : [detail];
}

/** Only a plain word loses its capital, and no name from the code. */
const continued = (sentence: string) =>
  sentence.replace(/^[A-Z][a-z]* /, (word) => word.toLowerCase());

/** The sentence that opens the card: how far to trust the patch, and why. */
export function Assessment(props: CardProps) {
  const { candidate } = props;
  const standing = standingOf(candidate);
  // What happened to a patch counts for more than what Darner expected of it.
  const isDoubted =
    Boolean(props.defect.landed?.alarm) ||
    ["rejected", "reverted"].includes(candidate.decision?.decision ?? "");
  const { word, tone } = isDoubted
    ? { word: `${standing.word} at the time`, tone: "quiet" as const }
    : standing;
  const [first = "", ...others] = reasonsFor(candidate);
  const example = candidate.proof?.challenge?.counterexamples[0];
  const folded = others.slice(REASONS_IN_VIEW);
  return (
    <div className="assessment" data-tone={tone} role="status">
      <ToneIcon tone={tone} />
      <div>
        <p className="sentence">
          <strong className={`tone-${tone}`}>{word}:</strong>{" "}
          <Guidance>{continued(first)}</Guidance>
        </p>
        {example && <Example {...props} example={example} />}
        <Bullets>{others.slice(0, REASONS_IN_VIEW)}</Bullets>
        {folded.length > 0 && (
          <Disclosure title={count(folded.length, "more reason")}>
            <Bullets>{folded}</Bullets>
          </Disclosure>
        )}
      </div>
    </div>
  );
}

/** The counterexamples after the first, and the test that Darner offers for a guard. */
export function FurtherFindings(props: CardProps) {
  const { id, proof } = props.candidate;
  const { counterexamples = [], guard_test: test = null } = proof?.challenge ?? {};
  return (
    <>
      {counterexamples.slice(1).map((example) => (
        <Notice key={example.id} tone="warning" title={FLAWS[example.kind]}>
          <Example {...props} example={example} />
        </Notice>
      ))}
      {test && (
        <Notice
          tone="attention"
          title="No test checks what the new guard gives"
          action={
            <AnswerButton {...props} name="pin" call={() => engine.choose(id)}>
              Add this as a test
            </AnswerButton>
          }
        >
          <code>{test.input}</code> {test.result}
        </Notice>
      )}
    </>
  );
}

function Example({ example, ...props }: CardProps & { example: Counterexample }) {
  const { id, input, expected, got, alike } = example;
  return (
    <div className="counterexample">
      <Facts>
        <Fact name="Input">{input}</Fact>
        <Fact name="Expected">{expected}</Fact>
        <Fact name="Got">{valueOf(got)}</Fact>
      </Facts>
      <AnswerButton {...props} name="lift" call={() => engine.liftExample(props.candidate.id, id)}>
        This example is wrong
      </AnswerButton>
      {alike.length > 0 && (
        <Disclosure title={`The same happens for ${count(alike.length, "similar input")}`}>
          <Table
            className="behaviour"
            headings={["Input", "Got"]}
            rows={alike.map((it) => [it.input, valueOf(it.got)])}
          />
        </Disclosure>
      )}
    </div>
  );
}

interface AnswerProps extends CardProps {
  name: string;
  call: () => Promise<Candidate>;
  children: string;
}

/** For an answer that leads to a new proof. */
export function AnswerButton({ defect, candidate, onChoose, name, call, children }: AnswerProps) {
  const { prove, isWaiting } = useNewProof(defect, onChoose);
  if (!isOpen(defect, candidate) || claimantOf(candidate) !== null) return null;
  return (
    <Button name={name} busy={isWaiting} onClick={() => prove(call)}>
      {children}
    </Button>
  );
}
