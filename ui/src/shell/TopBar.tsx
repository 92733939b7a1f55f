import { ArrowLeft, Keyboard, SunMoon } from "lucide-react";

import logo from "../../../icons/darner.svg";
import { ActionButton } from "../actions/ActionButton";
import { useAction } from "../actions/registry";
import { ActivityButton } from "../features/activity/ActivityDrawer";
import { placeOf, PLACES, type Place } from "./pages";
import { goTo, route, trail } from "./route";

export function TopBar() {
  return (
    <header className="top-bar">
      <img src={logo} alt="Darner" width={24} height={24} />
      <ActionButton action="back" variant="icon" disabled={trail.useValue().back.length === 0}>
        <ArrowLeft />
      </ActionButton>
      <nav aria-label="Places">
        {(Object.keys(PLACES) as Place[]).map((place) => (
          <PlaceTab key={place} place={place} />
        ))}
      </nav>
      <ActivityButton />
      <ActionButton action="palette" variant="ghost">
        Commands
      </ActionButton>
      <ActionButton action="toggleTheme" variant="icon">
        <SunMoon />
      </ActionButton>
      <ActionButton action="help" variant="icon">
        <Keyboard />
      </ActionButton>
    </header>
  );
}

function PlaceTab({ place }: { place: Place }) {
  const { label, action, Icon, Count } = PLACES[place];
  const current = placeOf(route.useValue().page) === place;
  useAction(action, () => goTo(place));
  return (
    <ActionButton
      action={action}
      className="button tab"
      showKeys={false}
      aria-current={current && "page"}
    >
      <Icon />
      {label}
      {Count && <Count />}
    </ActionButton>
  );
}
