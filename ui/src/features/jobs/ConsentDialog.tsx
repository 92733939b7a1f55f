import { useMutation } from "@tanstack/react-query";

import { engine, type Job } from "../../api/generated";
import { refresh } from "../../api/live";
import { Copyable } from "../../components/Copyable";
import { Fact, Facts } from "../../components/Facts";
import { FormDialog } from "../../components/FormDialog";

export function ConsentDialog({ job, onClose }: { job: Job; onClose: () => void }) {
  const { label, branch, commit, url } = job.occasion;
  const allow = useMutation({
    mutationFn: () => engine.allowJob(job.id),
    onSuccess: () => {
      onClose();
      return refresh();
    },
  });

  return (
    <FormDialog
      title="Run code from a fork?"
      submit="Run this commit"
      busy={allow.isPending}
      error={allow.error}
      onSubmit={() => allow.mutate()}
      onClose={onClose}
    >
      <p>
        Anyone may have written this commit. To repair it, Darner runs its tests and build scripts
        on this machine.
      </p>
      <p>
        They run in the sandbox, with whatever more you have allowed the tests of{" "}
        {job.repository.name}: the network, environment variables, or no sandbox at all. Read the
        change first.
      </p>
      <div className="card">
        <Facts>
          {label && <Fact name="From">{label}</Fact>}
          {branch && <Fact name="Branch">{branch}</Fact>}
          <Fact name="Commit">
            <code>{commit}</code>
          </Fact>
          {url && (
            <Fact name="URL">
              <Copyable text={url} />
            </Fact>
          )}
        </Facts>
      </div>
      <p className="soft">Your consent covers this one commit. A later push asks again.</p>
    </FormDialog>
  );
}
