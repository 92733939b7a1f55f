import { Copy } from "lucide-react";

import { Button } from "./Button";
import { showError, showToast } from "./toasts";

export function CopyButton({ text }: { text: string }) {
  const copy = () =>
    navigator.clipboard
      .writeText(text)
      .then(() => showToast({ tone: "good", title: "Copied" }), showError);
  return (
    <Button variant="ghost" aria-label="Copy" title="Copy" onClick={() => void copy()}>
      <Copy />
    </Button>
  );
}

/** A URL from outside is never a link: the window goes nowhere but its own page. */
export function Copyable({ text }: { text: string }) {
  return (
    <span className="copyable">
      <code>{text}</code>
      <CopyButton text={text} />
    </span>
  );
}
