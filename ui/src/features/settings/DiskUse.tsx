import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { engine } from "../../api/generated";
import { queries } from "../../api/queries";
import { FormDialog } from "../../components/FormDialog";
import { Loaded } from "../../components/Loaded";
import { Table } from "../../components/Table";
import { Section } from "../../components/Section";
import { showToast } from "../../components/toasts";
import { size } from "../../text/format";

export function DiskUse() {
  const [asking, setAsking] = useState(false);
  const query = useQuery(queries.diskUse);
  const clean = useMutation({
    mutationFn: engine.cleanUp,
    onSuccess: (freed) => {
      setAsking(false);
      showToast({ tone: "good", title: `Freed ${size(freed)}` });
      return query.refetch();
    },
  });
  useAction("cleanUp", () => setAsking(true));
  return (
    <Section title="Disk use" aside={<ActionButton action="cleanUp" variant="ghost" />}>
      <Loaded query={query} loading="Measuring">
        {(parts) => (
          <Table
            headings={["What", "Size"]}
            rows={parts.map(({ name, bytes }) => [name, size(bytes)])}
          />
        )}
      </Loaded>
      {asking && (
        <FormDialog
          title="Delete the caches and old snapshots?"
          submit="Delete"
          busy={clean.isPending}
          error={clean.error}
          onSubmit={() => clean.mutate()}
          onClose={() => setAsking(false)}
        >
          <p>
            Defects, patches, proofs and decisions stay, and so do the snapshots that a decision or
            a waiting patch needs. The next repairs build from scratch, and dependencies that Darner
            fetched must be fetched again.
          </p>
        </FormDialog>
      )}
    </Section>
  );
}
