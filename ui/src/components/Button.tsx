import type { ComponentProps } from "react";

import { Spinner } from "./Status";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "ghost" | "icon";
  busy?: boolean;
}

export function Button({ variant = "plain", busy, disabled, children, ...button }: ButtonProps) {
  return (
    <button type="button" className={`button ${variant}`} disabled={disabled || busy} {...button}>
      {busy && <Spinner />}
      {children}
    </button>
  );
}
