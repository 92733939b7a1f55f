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

export function Disclosure({ title, children }: Omit<Props, "aside">) {
  return (
    <details className="disclosure">
      <summary>
        <ChevronRight aria-hidden /> {title}
      </summary>
      {children}
    </details>
  );
}
