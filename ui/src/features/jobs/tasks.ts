import type { Task } from "../../api/generated";

export const TASKS = {
  check: { word: "Check", description: "Run the tests and analysers" },
  confirm: { word: "Confirm", description: "Run the tests that a green log does not name" },
  repair: { word: "Repair", description: "Repair a defect" },
} satisfies Record<Task["kind"], { word: string; description: string }>;
