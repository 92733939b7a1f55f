import { useState } from "react";

import { engine, type Split } from "../../../api/generated";
import {
  FormDialog,
  NumberField,
  numberOf,
  SelectField,
  TextField,
  type Entered,
} from "../../../components/FormDialog";
import { PathField } from "../../../components/PathField";
import { Disclosure } from "../../../components/Section";
import { showToast } from "../../../components/toasts";
import { RepositoryField } from "../../repositories/RepositoryField";
import { Options } from "../Options";
import { useChange } from "../useChange";
import { choose } from "../view";
import { SPLITS } from "../words";

export function AddFixDialog({ onClose }: { onClose: () => void }) {
  const [patch, setPatch] = useState("");
  const add = useChange(
    (entered: Entered) =>
      engine.addCase(entered("repository") ?? "", {
        patch: patch.trim(),
        title: entered("title"),
        set: entered("set"),
        split: entered("split") as Split | null,
        date: entered("date"),
        overrides: { test_command: entered("test"), timeout: numberOf(entered("timeout")) },
      }),
    ({ id, subject }) => {
      showToast({ tone: "good", title: "The fix is now a case", body: subject });
      choose("cases", id);
      onClose();
    },
  );
  return (
    <FormDialog
      title="Add a known fix"
      submit={add.isPending ? "Proving" : "Prove and add"}
      busy={add.isPending}
      incomplete={patch.trim() === ""}
      error={add.error}
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <p className="soft">
        A test must fail without it and pass with it. Your checkout does not change.
      </p>
      <RepositoryField />
      <PathField
        name="patch"
        label="A diff that mends the files as they are now"
        example="fix.diff"
        value={patch}
        onChange={setPatch}
        pick={() => engine.pickFile("Add a known fix")}
      />
      <div className="field-pair">
        <TextField name="title" label="Title" example="The failing test" />
        <TextField name="set" label="Set" example="added" />
      </div>
      <Disclosure title="Date, split and tests">
        <div className="field-pair">
          <TextField name="date" label="Day of the fix, if not today" example="yyyy-mm-dd" />
          <SelectField name="split" label="Split">
            <option value="">By its date</option>
            <Options of={SPLITS} />
          </SelectField>
          <TextField name="test" label="Test command" example="The detected one" />
          <NumberField name="timeout" label="Seconds for a test run" placeholder="As usual" />
        </div>
      </Disclosure>
    </FormDialog>
  );
}
