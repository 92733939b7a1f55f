import "./challenge.css";

import { engine } from "../../api/generated";
import { Disclosure, Section } from "../../components/Section";
import { Table } from "../../components/Table";
import { count } from "../../text/format";
import { AnswerButton, type CardProps } from "./Assessment";

/** What gives another result with the patch, and the model's tests that it passes. */
export function BehaviourView(props: CardProps) {
  const challenge = props.candidate.proof?.challenge;
  if (!challenge) return null;
  const { behaviour, changed, unchanged, examples } = challenge;
  if (changed + unchanged + examples.length === 0) return null;
  const tried = `${changed} of ${count(changed + unchanged, "input")} changed`;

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
          <AnswerButton
            {...props}
            name="add-examples"
            call={() => engine.addExamples(props.candidate.id)}
          >
            Add them to the patch as regression tests
          </AnswerButton>
        </Disclosure>
      )}
    </Section>
  );
}
