import { useQuery } from "@tanstack/react-query";

import { queries } from "../../api/queries";
import { Dialog } from "../../components/Dialog";
import { Loaded } from "../../components/Loaded";

export interface LogLink {
  id: string;
  title: string;
}

// So that the arrow keys scroll the log at once.
const takeFocus = (element: HTMLElement | null) => element?.focus();

export function LogDialog({ log, onClose }: { log: LogLink; onClose: () => void }) {
  const query = useQuery(queries.log(log.id));
  return (
    <Dialog title={log.title} kind="wide" onClose={onClose}>
      <Loaded query={query} loading="Reading the log">
        {(text) => (
          <pre ref={takeFocus} className="output log" tabIndex={0}>
            {text || "The command printed nothing."}
          </pre>
        )}
      </Loaded>
    </Dialog>
  );
}
