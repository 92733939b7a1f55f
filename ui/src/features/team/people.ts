import type { Assignee, DefectSummary } from "../../api/generated";

const plain = (name: string) => name.trim().replace(/^@+/, "").toLowerCase();
const partsOf = (assignee: string) => assignee.split(/[ ,]/).filter(Boolean);

/** As the engine's `is_assigned_to`: any of several names, whatever their `@` and case. */
export const isAssignedTo = (assignee: string, person: string) =>
  [...partsOf(assignee), assignee].some((name) => plain(name) === plain(person));

/** Each person once. Handles and addresses are taken apart; "Ada Lovelace" is not. */
export function peopleIn(defects: Pick<DefectSummary, "assignee">[]) {
  const people = new Map<string, string>();
  for (const assignee of new Set(defects.flatMap(({ assignee }) => assignee ?? []))) {
    const parts = partsOf(assignee);
    for (const name of parts.every((it) => it.includes("@")) ? parts : [assignee])
      if (!people.has(plain(name))) people.set(plain(name), name);
  }
  return [...people]
    .map(([key, name]) => ({ key, name }))
    .sort((one, other) => one.key.localeCompare(other.key));
}

interface Choice {
  key: string;
  label: string;
  to: Assignee;
}

const ROLES: Choice[] = [
  { key: "me", label: "Me", to: { kind: "me" } },
  { key: "owners", label: "Owners, by CODEOWNERS", to: { kind: "owners" } },
  { key: "nobody", label: "Nobody", to: { kind: "nobody" } },
];

/** Those that start as typed, and then the typed name itself. */
export function choicesFor(typed: string, people: ReturnType<typeof peopleIn>): Choice[] {
  const [name, start] = [typed.trim(), plain(typed)];
  const named = (key: string, name: string): Choice => ({
    key: `@${key}`,
    label: name,
    to: { kind: "named", name },
  });
  const known = people.filter(({ key }) => key.startsWith(start));
  const isNew = start !== "" && known.every(({ key }) => key !== start);
  return [
    ...ROLES.filter(({ key }) => key.startsWith(name.toLowerCase())),
    ...known.map(({ key, name }) => named(key, name)),
    ...(isNew ? [named("", name)] : []),
  ];
}
