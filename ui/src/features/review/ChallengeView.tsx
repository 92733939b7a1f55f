import "./challenge.css";

import { engine, type Candidate, type Challenge, type Defect } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Button } from "../../components/Button";
import { Fact, Facts } from "../../components/Facts";
import { Notice } from "../../components/Notice";
import { Disclosure, Section } from "../../components/Section";
import { Table } from "../../components/Table";
import { count } from "../../text/format";
import { FLAWS, LEVELS } from "../../text/words";
import { claimantOf, isOpen } from "./standing";
import { useNewProof } from "./useNewProof";

interface Props {
  defect: Defect;
  candidate: Candidate;
  onChoose: (id: string) => void;
}

const canBeAnswered = ({ defect, candidate }: Props) =>
  isOpen(defect, candidate) && claimantOf(candidate) === null;

/** How much speaks for a patch, or the inputs on which it is wrong. It leads the page. */
export function ConfidenceView(props: Props) {
  const { defect, candidate, onChoose } = props;
  const { prove, isWaiting } = useNewProof(defect, onChoose);
  const { id, verdict, confidence, proof } = candidate;
  const { counterexamples = [], guard_test: test = null } = proof?.challenge ?? {};
  const { word, tone } = LEVELS[confidence.level];
  const answer = (name: string, label: string, call: () => Promise<Candidate>) =>
    canBeAnswered(props) && (
      <Button name={name} busy={isWaiting} onClick={() => prove(call)}>
        {label}
      </Button>
    );

  return (
    <>
      {verdict === "verified" && claimantOf(candidate) === null && (
        <div className="confidence">
          <Notice tone={tone} title={word}>
            <Bullets>{confidence.reasons}</Bullets>
          </Notice>
        </div>
      )}
      {counterexamples.map((example) => (
        <div key={example.id} className="counterexample">
          <Notice
            tone="warning"
            title={FLAWS[example.kind]}
            action={answer("lift", "This example is wrong", () =>
              engine.liftExample(id, example.id),
            )}
          >
            <Facts>
              <Fact name="Input">{example.input}</Fact>
              <Fact name="Expected">{example.expected}</Fact>
              <Fact name="Got">{example.got}</Fact>
            </Facts>
            {example.alike.length > 0 && (
              <Disclosure
                title={`It also stands for ${count(example.alike.length, "similar input")}`}
              >
                <Table
                  className="behaviour"
                  headings={["Input", "Got"]}
                  rows={example.alike.map((it) => [it.input, it.got])}
                />
              </Disclosure>
            )}
          </Notice>
        </div>
      ))}
      {test && (
        <Notice
          tone="attention"
          title="No test checks what the new guard gives"
          action={answer("pin", "Add this as a test", () => engine.choose(id))}
        >
          <code>{test.input}</code> {test.result}
        </Notice>
      )}
    </>
  );
}

/** What gives another result with the patch, and the model's tests that it passes. */
export function BehaviourView({ challenge, ...props }: Props & { challenge: Challenge }) {
  const { prove, isWaiting } = useNewProof(props.defect, props.onChoose);
  const { behaviour, changed, unchanged, examples } = challenge;
  if (changed + unchanged + examples.length === 0) return null;
  const tried = `${count(changed, "input")} changed, ${unchanged} unchanged`;

  return (
    <Section title="What behaves differently" aside={<span className="details">{tried}</span>}>
      {behaviour.length > 0 && (
        <Table
          className="behaviour"
          headings={["Call", "Before", "After"]}
          rows={behaviour.map(({ call, before, after }) => [call, before, after])}
        />
      )}
      {examples.length > 0 && (
        <Disclosure title={`It passes ${count(examples.length, "test")} by a model`}>
          <Table
            className="behaviour"
            headings={["Input", "Expected", "Without the patch"]}
            rows={examples.map((it) => [it.input, it.expected, it.is_mended ? "fails" : "passes"])}
          />
          {canBeAnswered(props) && (
            <Button
              name="add-examples"
              busy={isWaiting}
              onClick={() => prove(() => engine.addExamples(props.candidate.id))}
            >
              Add them to the patch as regression tests
            </Button>
          )}
        </Disclosure>
      )}
    </Section>
  );
}
