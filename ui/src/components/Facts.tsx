import type { ReactNode } from "react";

export const Facts = ({ children }: { children: ReactNode }) => (
  <dl className="facts">{children}</dl>
);

export const Fact = ({ name, children }: { name: string; children: ReactNode }) => (
  <div>
    <dt>{name}</dt>
    <dd>{children}</dd>
  </div>
);

/** A few figures side by side. */
export const Figures = ({ children }: { children: ReactNode }) => (
  <dl className="figures">{children}</dl>
);
