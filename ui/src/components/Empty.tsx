import type { ReactNode } from "react";

interface Props {
  icon: ReactNode;
  title: string;
  /** The next step. */
  children: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon, title, children, action }: Props) {
  return (
    <div className="empty">
      {icon}
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}
