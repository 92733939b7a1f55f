import { X } from "lucide-react";
import type { ReactNode } from "react";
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
  return (
    <ModalOverlay className="scrim" isOpen isDismissable onOpenChange={onClose}>
      <Modal className={`modal ${kind}`}>
        <AriaDialog className="dialog" aria-label={title}>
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
