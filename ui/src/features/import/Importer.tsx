import "./import.css";

import { useQuery } from "@tanstack/react-query";
import { FileDown } from "lucide-react";

import { useAction } from "../../actions/registry";
import { hovering } from "../../api/drops";
import { queries } from "../../api/queries";
import { Dialog } from "../../components/Dialog";
import { Empty } from "../../components/Empty";
import { Notice } from "../../components/Notice";
import { ImportDialog } from "./ImportDialog";
import { importing } from "./importing";
import { nameOf } from "./logs";
import { ResultsDialog } from "./ResultsDialog";

const close = () => importing.set(null);

export function Importer() {
  const now = importing.useValue();
  const isHovering = hovering.useValue();
  const hasRepository = Boolean(useQuery(queries.repositories).data?.length);
  useAction("importLog", () => importing.set({ step: "ask", logs: [] }), hasRepository);

  return (
    <>
      {now?.step === "ask" && <ImportDialog logs={now.logs} onClose={close} />}
      {now?.step === "read" && (
        <Dialog title="Import" kind="sheet" onClose={close}>
          <div className="dialog-form">
            <Notice tone="busy" title="Reading">
              {now.logs.map(nameOf).join(", ")}
            </Notice>
          </div>
        </Dialog>
      )}
      {now?.step === "done" && <ResultsDialog results={now.results} onClose={close} />}
      {isHovering && (
        <div className="drop-target">
          <Empty icon={<FileDown />} title="Drop to import">
            A CI log, a test report, an analyser's output, a stack trace, or a zip of them.
          </Empty>
        </div>
      )}
    </>
  );
}
