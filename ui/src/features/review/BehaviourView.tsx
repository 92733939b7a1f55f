import "./challenge.css";

import { diffWordsWithSpace } from "diff";

import { engine } from "../../api/generated";
import { Disclosure, Section } from "../../components/Section";
import { Table } from "../../components/Table";
import { count, valueOf } from "../../text/format";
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
          rows={behaviour.map(({ call, before, after }) => [
            call,
            ...marked(valueOf(before), valueOf(after)),
          ])}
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

/** In two long results that are mostly alike, the part that differs is easy to miss. */
function marked(before: string, after: string) {
  const parts = diffWordsWithSpace(before, after);
  const common = parts
    .filter((it) => !it.added && !it.removed)
    .reduce((sum, it) => sum + it.value.length, 0);
  if (common * 2 < Math.max(before.length, after.length)) return [before, after];
  const without = (side: "added" | "removed") =>
    parts
      .filter((it) => !it[side])
      .map(({ added, removed, value }, index) =>
        added || removed ? (
          <mark key={index} className={added ? "after" : "before"}>
            {value}
          </mark>
        ) : (
          value
        ),
      );
  return [without("added"), without("removed")];
}
