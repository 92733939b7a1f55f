import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { ActionButton } from "../../actions/ActionButton";
import type { Detection } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Checkups } from "../../components/Checkups";
import { ErrorNotice } from "../../components/Notice";
import { Guidance } from "../../components/Prose";
import { Section } from "../../components/Section";
import { ToneIcon } from "../../components/Status";
import type { Tone } from "../../text/words";
import { WantedNotice } from "./WantedNotice";

interface Props {
  path: string;
  detection: Detection;
}

/** The three things that a repository needs before Darner can work on it unaided. */
export function Checklist({ path, detection }: Props) {
  const { problems, model, ci } = detection;
  const trial = useQuery(queries.trial(path));
  const checkups = trial.isFetching ? [] : (trial.data ?? []);
  const troubles = checkups.filter(({ is_problem, wanted }) => is_problem && !wanted);
  const sources = useQuery(queries.sources).data?.filter((it) => it.repository.path === path) ?? [];
  return (
    <Section title="Set-up">
      <ol className="card checklist">
        <TestsStep path={path} detection={detection} />
        {model === null ? (
          <Step
            name="model"
            tone="waiting"
            title="Add a model or a coding agent"
            action={<ActionButton action="addModel" />}
          >
            Without one, Darner can only try simple edits from its templates.
          </Step>
        ) : (
          <Step name="model" tone="good" title="A model is set up">
            {model}
          </Step>
        )}
        {sources.length === 0 ? (
          <Step
            name="source"
            tone="waiting"
            title="Connect a source of failures"
            action={<ActionButton action="connectSource" />}
          >
            {`Then failures reach the queue by themselves.${ci.length > 0 ? ` This repository uses ${ci.join(", ")}.` : ""}`}
          </Step>
        ) : (
          <Step name="source" tone="good" title="Failures arrive by themselves">
            {sources.map(({ name }) => name).join(", ")}
          </Step>
        )}
      </ol>
      {problems.map((problem) => (
        <ErrorNotice key={problem.message} error={problem} />
      ))}
      {trial.isError && !trial.isFetching && problems.length === 0 && (
        <ErrorNotice error={trial.error} />
      )}
      {troubles.length > 0 && <Checkups checkups={troubles} />}
      {checkups.map(
        ({ wanted, next_step }) =>
          wanted && <WantedNotice key={next_step} path={path} wanted={wanted} />,
      )}
    </Section>
  );
}

function TestsStep({ path, detection: { packages } }: Props) {
  const trial = useQuery(queries.trial(path));
  const commands = packages.map((it) => `\`${it.test_command}\``).join(", ");
  const hasProofs = useQuery(queries.summaries).data?.some(
    (it) => it.repository.path === path && it.verdict === "verified" && !it.is_claim,
  );
  const lacking = packages.flatMap((it) => it.lacking);
  const step = (tone: Tone, title: string, note: string, action?: ReactNode) => (
    <Step name="tests" tone={tone} title={title} action={action}>
      {note}
    </Step>
  );
  const again = (label: string) => (
    <Button name="try" onClick={() => void trial.refetch()}>
      {label}
    </Button>
  );

  if (packages.length === 0)
    return step(
      "warning",
      "No tests were found",
      "Give the command that runs them.",
      <ActionButton action="setCommands" />,
    );
  if (trial.isFetching) return step("busy", "Running the tests in the sandbox", commands);
  if (lacking.length > 0)
    return step(
      "warning",
      "Some dependencies are not installed",
      lacking.join(", "),
      <ActionButton action="prepare" />,
    );
  if (trial.isPending && hasProofs)
    return step("good", "The tests run in the sandbox", commands, again("Run the tests"));
  if (trial.isPending)
    return step("waiting", "Check that the tests run", commands, again("Run the tests"));
  if (trial.isError || trial.data.some((it) => it.is_problem || it.wanted))
    return step("warning", "The tests need something more", commands, again("Try again"));
  return step(
    "good",
    "The tests run in the sandbox",
    trial.data.map(({ detail, next_step }) => [detail, next_step].join(" ")).join(" "),
  );
}

interface StepProps {
  name: string;
  tone: Tone;
  title: string;
  action?: ReactNode;
  children: string;
}

function Step({ name, tone, title, action, children }: StepProps) {
  return (
    <li data-step={name} data-tone={tone}>
      <ToneIcon tone={tone} />
      <div>
        <p className="row-title">{title}</p>
        <p className="soft">
          <Guidance>{children}</Guidance>
        </p>
      </div>
      {action}
    </li>
  );
}
