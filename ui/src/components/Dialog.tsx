import { X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import { Dialog as AriaDialog, Modal, ModalOverlay } from "react-aria-components";

import { Button } from "./Button";
import { Prose } from "./Prose";

interface Props {
  title: string;
  kind?: "form" | "sheet" | "wide" | "palette";
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, kind = "form", onClose, children }: Props) {
  const dialog = useRef<HTMLDivElement>(null);
  // A button that is disabled while it works loses the focus, and the key then misses the dialog.
  const onStrayKey = useEffectEvent((event: KeyboardEvent) => {
    const isOnTop = [...document.querySelectorAll("[role=dialog]")].at(-1) === dialog.current;
    if (event.key !== "Escape" || event.isComposing || !isOnTop) return;
    const { target } = event;
    if (
      target instanceof Element &&
      dialog.current?.contains(target) &&
      !target.matches(":disabled")
    )
      return;
    event.preventDefault();
    onClose();
  });
  useEffect(() => {
    window.addEventListener("keydown", onStrayKey, { capture: true });
    return () => window.removeEventListener("keydown", onStrayKey, { capture: true });
  }, []);
  return (
    <ModalOverlay className="scrim" isOpen isDismissable onOpenChange={onClose}>
      <Modal className={`modal ${kind}`}>
        <AriaDialog ref={dialog} className="dialog" aria-label={title}>
          {kind !== "palette" && (
            <header className="dialog-header">
              <h2 className="truncate">
                <Prose>{title}</Prose>
              </h2>
              <Button variant="icon" aria-label="Close" title="Close (Esc)" onClick={onClose}>
                <X />
              </Button>
            </header>
          )}
          {children}
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  );
}
