import { Keyboard, SunMoon } from "lucide-react";

import logo from "../../../icons/darner.svg";
import { ActionButton } from "../actions/ActionButton";
import { useAction } from "../actions/registry";
import { PAGES } from "./pages";
import { goTo, route, type Page } from "./route";

export function TopBar() {
  return (
    <header className="top-bar">
      <img src={logo} alt="Darner" width={24} height={24} />
      <nav aria-label="Pages">
        {(Object.keys(PAGES) as Page[]).map((page) => (
          <PageTab key={page} page={page} />
        ))}
      </nav>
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

function PageTab({ page }: { page: Page }) {
  const { label, action, Icon, Count } = PAGES[page];
  const current = route.useValue().page === page;
  useAction(action, () => goTo(page));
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
