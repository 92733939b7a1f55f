import { X } from "lucide-react";

import { Button } from "./Button";
import { Notice } from "./Notice";
import { dismissToast, toasts } from "./toasts";

export function ToastStack() {
  return (
    <div className="toasts" aria-live="polite">
      {toasts.useValue().map(({ id, tone, title, body, action }) => (
        <Notice
          key={id}
          tone={tone}
          title={title}
          action={
            <>
              {action && (
                <Button
                  name={action.name}
                  onClick={() => {
                    dismissToast(id);
                    action.run();
                  }}
                >
                  {action.label}
                </Button>
              )}
              <Button
                variant="icon"
                aria-label="Close this message"
                onClick={() => dismissToast(id)}
              >
                <X />
              </Button>
            </>
          }
        >
          {body}
        </Notice>
      ))}
    </div>
  );
}
