import { useQuery } from "@tanstack/react-query";

import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { Checkups } from "../../components/Checkups";
import { ErrorNotice, Notice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { WantedNotice } from "./WantedNotice";

export function TestTrial({ path }: { path: string }) {
  const trial = useQuery(queries.trial(path));
  return (
    <Section
      title="In the sandbox"
      aside={
        <Button
          variant="ghost"
          name="try"
          disabled={trial.isFetching}
          onClick={() => void trial.refetch()}
        >
          Try the tests
        </Button>
      }
    >
      {trial.isFetching ? (
        <Notice tone="busy" title="Running the tests" />
      ) : trial.isError ? (
        <ErrorNotice error={trial.error} />
      ) : trial.data ? (
        <>
          <Checkups checkups={trial.data.filter(({ wanted }) => !wanted)} />
          {trial.data.map(
            ({ wanted, next_step }) =>
              wanted && <WantedNotice key={next_step} path={path} wanted={wanted} />,
          )}
        </>
      ) : (
        <p className="row-note">
          A trial shows whether the tests need something that the sandbox lacks.
        </p>
      )}
    </Section>
  );
}
