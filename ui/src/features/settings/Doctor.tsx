import { useMutation } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { Checkups } from "../../components/Checkups";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Section } from "../../components/Section";

export function Doctor() {
  const check = useMutation({ mutationFn: engine.doctor });
  useAction("doctor", () => check.mutate());
  return (
    <Section title="This machine" aside={<ActionButton action="doctor" variant="ghost" />}>
      {check.error && <ErrorNotice error={check.error} />}
      {check.isIdle && (
        <p className="row-note">
          The check covers git, the sandbox, toolchains and sources. It tries the tests of each
          repository, and asks each model in use a few short questions.
        </p>
      )}
      {check.isPending && <Notice tone="busy" title="Checking" />}
      {check.data && <Checkups checkups={check.data} />}
    </Section>
  );
}
