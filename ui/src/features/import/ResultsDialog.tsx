import { useQuery } from "@tanstack/react-query";

import { queries } from "../../api/queries";
import { Bullets } from "../../components/Bullets";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice, Notice } from "../../components/Notice";
import { goTo } from "../../shell/route";
import { CONCLUSIONS } from "../../text/words";
import { DefectLinks } from "../queue/DefectLinks";
import type { Result } from "./importing";

export function ResultsDialog({ results, onClose }: { results: Result[]; onClose: () => void }) {
  const found = new Set(
    results
      .flatMap((result) => ("imported" in result ? result.imported.defects : []))
      .map(({ id }) => id),
  );
  // From the queue, so that their status stays current.
  const defects = (useQuery(queries.summaries).data ?? []).filter(({ id }) => found.has(id));
  const [first] = defects;

  return (
    <Dialog title="Import" kind="sheet" onClose={onClose}>
      <div className="dialog-form imported">
        {results.map((result, index) => (
          <section key={index}>
            <h3 className="import-name">{result.name}</h3>
            {"problem" in result ? (
              <ErrorNotice error={result.problem} />
            ) : (
              <>
                <Notice
                  tone={CONCLUSIONS[result.imported.conclusion].tone}
                  title={result.imported.summary}
                >
                  {CONCLUSIONS[result.imported.conclusion].consequence}
                </Notice>
                <Bullets>{result.imported.notes}</Bullets>
              </>
            )}
          </section>
        ))}
        <DefectLinks defects={defects} onFollow={onClose} />
        <footer>
          <Button autoFocus={!first} onClick={onClose}>
            Close
          </Button>
          {first && (
            <Button
              name="show"
              variant="primary"
              autoFocus
              onClick={() => {
                goTo("queue", first.id);
                onClose();
              }}
            >
              Show in the queue
            </Button>
          )}
        </footer>
      </div>
    </Dialog>
  );
}
