import { Button, type ButtonProps } from "../components/Button";
import { capsOf } from "./chords";
import { Keys } from "./Keys";
import { ACTIONS, type ActionId } from "./list";
import { runAction } from "./registry";

interface Props extends Omit<ButtonProps, "onClick"> {
  action: ActionId;
  showKeys?: boolean;
}

/** A button for an action that some component has bound with `useAction`. */
export function ActionButton({ action, showKeys = true, children, ...button }: Props) {
  const { label } = ACTIONS[action];
  const caps = capsOf(action).join(" then ");
  return (
    <Button
      title={caps ? `${label} (${caps})` : label}
      aria-label={button.variant === "icon" ? label : undefined}
      data-action={action}
      onClick={(event) => {
        // The second half of a double click would land on the next item.
        if (event.detail <= 1) runAction(action);
      }}
      {...button}
    >
      {children ?? label}
      {showKeys && button.variant !== "icon" && (
        <span aria-hidden>
          <Keys action={action} />
        </span>
      )}
    </Button>
  );
}
