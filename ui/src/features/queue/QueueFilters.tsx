import { useQuery } from "@tanstack/react-query";
import { ListFilter, X } from "lucide-react";
import { useMemo, useRef, useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { Keys } from "../../actions/Keys";
import { useAction } from "../../actions/registry";
import { leave } from "../../actions/useKeyboard";
import type { DefectSummary } from "../../api/generated";
import { queries } from "../../api/queries";
import { Button } from "../../components/Button";
import { SelectField } from "../../components/FormDialog";
import { labelAmong } from "../../text/format";
import { LEVELS, RISK_LEVELS, VERDICTS } from "../../text/words";
import { peopleIn } from "../team/people";
import { ORDERS, type Order } from "./groups";
import { filter, narrow, order, sortBy } from "./view";

export function QueueFilters({ defects }: { defects: DefectSummary[] }) {
  const { text, basis, ...chosen } = filter.useValue();
  const [isOpen, setOpen] = useState(false);
  // A filter that hides rows is never hidden itself.
  const showsFields = isOpen || Object.values(chosen).some(Boolean);
  useAction("toggleFilters", () => setOpen(!isOpen));
  const search = useRef<HTMLInputElement>(null);
  useAction("search", () => search.current?.select());
  return (
    <div className="queue-filters" role="search">
      <div className="queue-search">
        <input
          ref={search}
          name="search"
          aria-label="Search the queue"
          placeholder="Search"
          autoComplete="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => narrow({ text: target.value })}
          onKeyDown={({ key, currentTarget, nativeEvent }) => {
            if (key === "Enter" && !nativeEvent.isComposing) leave(currentTarget);
          }}
        />
        <span aria-hidden>
          <Keys action="search" />
        </span>
      </div>
      <ActionButton action="toggleFilters" variant="icon" aria-expanded={showsFields}>
        <ListFilter />
      </ActionButton>
      {showsFields && <Fields defects={defects} />}
      {basis && (
        <p className="queue-basis">
          <span className="truncate" title={basis.label}>
            {basis.label}
          </span>
          <Button
            variant="icon"
            aria-label="Show all again"
            onClick={() => narrow({ basis: null })}
          >
            <X />
          </Button>
        </p>
      )}
    </div>
  );
}

function Fields({ defects }: { defects: DefectSummary[] }) {
  const now = filter.useValue();
  const { assignee } = now;
  const repositories = useQuery(queries.repositories).data ?? [];
  // The one who is chosen stays on offer when their last defect goes to someone else.
  const people = useMemo(
    () => peopleIn(assignee.startsWith("@") ? [...defects, { assignee }] : defects),
    [defects, assignee],
  );
  const field = (
    key: Exclude<keyof typeof now, "text" | "basis">,
    label: string,
    options: string[][],
  ) => (
    <SelectField
      name={`by-${key}`}
      label=""
      aria-label={label}
      value={now[key]}
      onChange={({ target }) => narrow({ [key]: target.value })}
    >
      {options.map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </SelectField>
  );
  const wordsOf = (states: Record<string, { word: string }>) =>
    Object.entries(states).map(([value, { word }]) => [value, word]);
  return (
    <div className="queue-fields">
      {field("repository", "Repository", [
        ["", "All repositories"],
        ...repositories.map((it) => [it.path, labelAmong(repositories, it)]),
      ])}
      {field("state", "State", [
        ["", "Open and closed"],
        ["open", "Open"],
        ["landed", "Landed"],
      ])}
      {field("confidence", "Confidence", [
        ["", "Any confidence"],
        ...wordsOf(LEVELS),
        ...wordsOf(VERDICTS).filter(([value]) => value !== "verified"),
        ["claim", "Proven by a teammate"],
      ])}
      {field("risk", "Risk", [["", "Any risk"], ...wordsOf(RISK_LEVELS)])}
      {field("assignee", "Assignee", [
        ["", "Any assignee"],
        ["me", "Assigned to me"],
        ["nobody", "Unassigned"],
        ...people.map(({ key, name }) => [`@${key}`, name]),
      ])}
      <SelectField
        name="order"
        label=""
        aria-label="Order"
        value={order.useValue()}
        onChange={({ target }) => sortBy(target.value as Order)}
      >
        {Object.entries(ORDERS).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
    </div>
  );
}
