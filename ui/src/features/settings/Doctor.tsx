import { useMutation } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { ToneIcon } from "../../components/Status";

export function Doctor() {
  const check = useMutation({ mutationFn: engine.doctor });
  useAction("doctor", () => check.mutate());
  return (
    <Section title="This machine" aside={<ActionButton action="doctor" variant="ghost" />}>
      {check.error && <ErrorNotice error={check.error} />}
      {check.isIdle && (
        <p className="row-note">
          The check covers git, the sandbox, toolchains and sources, and asks each model in use a
          few short questions.
        </p>
      )}
      {check.isPending && <Notice tone="busy" title="Checking" />}
      {check.data && (
        <ul className="card checkups">
          {check.data.map(({ topic, is_problem, detail, next_step }, position) => {
            const tone = is_problem ? "bad" : next_step === null ? "good" : "quiet";
            return (
              <li key={position}>
                <span role="img" aria-label={is_problem ? "Problem" : "Fine"}>
                  <ToneIcon tone={tone} />
                </span>
                <span className="row-title">{topic}</span>
                <div>
                  <Prose>{[detail, next_step].join(" ")}</Prose>
                </div>
              </li>
            );
          })}
        </ul>
      )}
    </Section>
  );
}
