import { useState } from "react";

import { engine, type ExportFormat } from "../../../api/generated";
import { FormDialog, SelectField } from "../../../components/FormDialog";
import { PathField } from "../../../components/PathField";
import { showToast } from "../../../components/toasts";
import { count } from "../../../text/format";
import { Options } from "../Options";
import { useChange } from "../useChange";
import { caseFilter, place, reviewCaseFilter } from "../view";
import { FORMATS } from "../words";
import { FilterFields } from "./FilterFields";

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const ofReview = place.useValue().view === "reviewCases";
  const [filter, setFilter] = useState((ofReview ? reviewCaseFilter : caseFilter).get);
  const [format, setFormat] = useState<ExportFormat>("jsonl");
  const [file, setFile] = useState("");
  const write = useChange(
    (path: string) =>
      ofReview ? engine.exportReviewCases(filter, path) : engine.exportCases(filter, format, path),
    ({ records, notes }) => {
      showToast({
        tone: records === 0 || notes.length > 0 ? "warning" : "good",
        title: `Exported ${count(records, "record")}`,
        body: [file, ...notes].join("\n"),
      });
      onClose();
    },
  );
  return (
    <FormDialog
      title={ofReview ? "Export cases of review" : "Export cases"}
      submit="Export"
      busy={write.isPending}
      incomplete={file.trim() === ""}
      error={write.error}
      onSubmit={() => write.mutate(file.trim())}
      onClose={onClose}
    >
      <FilterFields
        filter={filter}
        onChange={setFilter}
        ofReview={ofReview}
        anySplit={ofReview ? undefined : "All splits but the blind one"}
      />
      {!ofReview && (
        <SelectField
          name="format"
          label="Format"
          value={format}
          onChange={({ target }) => setFormat(target.value as ExportFormat)}
        >
          <Options of={FORMATS} />
        </SelectField>
      )}
      <PathField
        name="file"
        label="File to write or replace"
        example={format === "csv" ? "~/cases.csv" : "~/cases.jsonl"}
        value={file}
        onChange={setFile}
        pick={() => engine.pickNewFile("Export cases")}
      />
      <p className="soft">
        {ofReview
          ? "JSON Lines, which imports again. A diff that holds a secret is left out."
          : "Secrets are redacted. Blind cases are exported only if you choose that split, which counts as a use of them."}
      </p>
    </FormDialog>
  );
}

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const [file, setFile] = useState("");
  const read = useChange(engine.importCases, ({ added, superseding, known }) => {
    showToast({
      tone: "good",
      title: `Imported ${count(added, "new case")}`,
      body: `${superseding} with a later label, ${known} known already.`,
    });
    onClose();
  });
  return (
    <FormDialog
      title="Import cases"
      submit="Import"
      busy={read.isPending}
      incomplete={file.trim() === ""}
      error={read.error}
      onSubmit={() => read.mutate(file.trim())}
      onClose={onClose}
    >
      <PathField
        name="file"
        label="Cases of repair or of review, in JSON Lines"
        example="~/cases.jsonl"
        value={file}
        onChange={setFile}
        pick={() => engine.pickFile("Import cases")}
      />
      <p className="soft">
        Importing runs nothing. To run the cases later, add a clone of their repository.
      </p>
    </FormDialog>
  );
}
