import "./question.css";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine, type Candidate, type Defect, type Question } from "../../api/generated";
import { Button } from "../../components/Button";
import { Section } from "../../components/Section";
import { Spinner } from "../../components/Status";
import { useNewProof } from "./useNewProof";

interface Props {
  defect: Defect;
  question: Question;
  shown: Candidate;
  onChoose: (id: string) => void;
}

/** The input on which verified patches disagree, and each one's result. */
export function QuestionView({ defect, question, shown, onChoose }: Props) {
  const { prove, isWaiting } = useNewProof(defect, onChoose);
  const choose = (id: string) => prove(() => engine.choose(id));
  const own = question.answers.find(({ candidates }) => candidates.includes(shown.id));
  useAction("choose", () => choose(shown.id), Boolean(own?.can_be_chosen) && !isWaiting);

  return (
    <Section
      title="The patches disagree. Which is right?"
      aside={
        isWaiting && (
          <span className="soft status" role="status">
            <Spinner /> Proving it with its test
          </span>
        )
      }
    >
      <div className="card question">
        <pre className="output">{question.input}</pre>
        <ul>
          {question.answers.map((answer) => (
            <li key={answer.result} aria-current={answer === own}>
              <span className="givers">
                {answer.candidates.map((id) => (
                  <button
                    key={id}
                    type="button"
                    title="Show this patch"
                    onClick={() => onChoose(id)}
                  >
                    <kbd>{defect.candidates.findIndex((it) => it.id === id) + 1}</kbd>
                  </button>
                ))}
              </span>
              <span className="mono">{answer.result}</span>
              {answer.can_be_chosen &&
                (answer === own ? (
                  <ActionButton action="choose" disabled={isWaiting}>
                    This is right
                  </ActionButton>
                ) : (
                  <Button
                    disabled={isWaiting}
                    onClick={() => answer.candidates[0] && choose(answer.candidates[0])}
                  >
                    This is right
                  </Button>
                ))}
            </li>
          ))}
        </ul>
        <p className="row-note">
          {question.before !== null && (
            <>
              Without a patch it <span className="mono">{question.before}</span>.{" "}
            </>
          )}
          Your answer joins its patch as a regression test.
        </p>
      </div>
    </Section>
  );
}
