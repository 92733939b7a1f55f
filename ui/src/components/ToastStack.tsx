import { X } from "lucide-react";

import { Button } from "./Button";
import { Notice } from "./Notice";
import { dismissToast, toasts } from "./toasts";

export function ToastStack() {
  return (
    <div className="toasts" aria-live="polite">
      {toasts.useValue().map(({ id, tone, title, body }) => (
        <Notice
          key={id}
          tone={tone}
          title={title}
          action={
            <Button variant="icon" aria-label="Dismiss" onClick={() => dismissToast(id)}>
              <X />
            </Button>
          }
        >
          {body}
        </Notice>
      ))}
    </div>
  );
}
