import { createContext } from "react";

import type { Remedy } from "../api/generated";
import type { ActionId } from "./list";
import { isAvailable } from "./registry";

/** What the window offers for an error. */
export const REMEDIES: Partial<Record<Remedy, ActionId>> = {
  prepare: "prepare",
  name_test_command: "setCommands",
  allow_no_sandbox: "allow",
  reset_allowance: "allow",
  fix: "startRepair",
  search_again: "startRepair",
  larger_budget: "searchLonger",
  add_model: "addModel",
  list_models: "goToModels",
  add_repository: "addRepository",
  connect: "connectSource",
  list_sources: "goToSources",
  enable_sync: "setUpSync",
  doctor: "goToSettings",
  clean_up: "goToSettings",
  mine: "mine",
  revert: "revert",
};

const EQUIVALENTS: [RegExp, string, ActionId?][] = [
  [/^darner prepare$/, "Fetch dependencies", "prepare"],
  [/^darner allow\b/, "Sandbox permissions", "allow"],
  [/^darner fix$/, "Repair", "startRepair"],
  [/^darner verify\b/, "Verify a patch", "runWithOptions"],
  [/^darner calls$/, "Model calls", "showCalls"],
  [/^darner revert\b/, "Revert", "revert"],
  [/^darner models\b/, "Models", "goToModels"],
  [/^darner (connect|sources)\b/, "Sources", "goToSources"],
  [/^darner (doctor|disk|settings)\b/, "Settings", "goToSettings"],
  [/^darner jobs$/, "Activity", "toggleActivity"],
  [/^--repro CMD$/, "a command that reproduces it", "giveReproducer"],
  [/^--test CMD$/, "Test command", "setCommands"],
  [/^--onto BRANCH$/, "Accept in another way", "acceptAs"],
  [/^--budget$/, "time limit"],
  [/^--allow-fork$/, "The option for forks"],
];

/** Stored notes, also those of earlier releases, name commands. This is the window's word for one.
 * Nothing of the text goes into the action, since a log could have written it. */
export function equivalentOf(command: string) {
  const [, label, action] = EQUIVALENTS.find(([pattern]) => pattern.test(command)) ?? [];
  return label === undefined ? undefined : { label, action };
}

/** True inside the view of one defect or repository. A toast or the drawer may be about another. */
export const IsInPlace = createContext(false);

const ANYWHERE: ActionId[] = [
  "addModel",
  "addRepository",
  "connectSource",
  "goToModels",
  "goToSettings",
  "goToSources",
  "mine",
  "toggleActivity",
];

/** All other actions are for the repository that is in view. */
export const canOffer = (action: ActionId, isInPlace: boolean) =>
  isAvailable(action) && (isInPlace || ANYWHERE.includes(action));
