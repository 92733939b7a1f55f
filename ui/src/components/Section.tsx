import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, aside, children }: Props) {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface DisclosureProps {
  title: ReactNode;
  open?: boolean;
  onOpen?: () => void;
  children: ReactNode;
}

export function Disclosure({ title, open, onOpen, children }: DisclosureProps) {
  return (
    <details
      className="disclosure"
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open && onOpen?.()}
    >
      <summary>
        <ChevronRight aria-hidden /> {title}
      </summary>
      {children}
    </details>
  );
}
