import { useAction } from "../../actions/registry";
import { engine, type Candidate, type Defect } from "../../api/generated";
import { showError } from "../../components/toasts";
import { filesOf } from "../diff/parse";

/** Binds "open in my editor" to the patch's first change, or else to the likeliest cause. */
export function useOwnEditor(
  { repository, suspects: [suspect], failure }: Defect,
  candidate: Candidate | undefined,
) {
  function open() {
    const changed = filesOf(candidate?.diff ?? null)?.find(
      ({ notes }) => !notes.includes("new file"),
    );
    const first = changed?.hunks[0]?.lines.find(({ kind }) => kind !== "context");
    const [file, line] = changed
      ? [changed.path, first?.oldNumber ?? first?.newNumber]
      : suspect
        ? [suspect.file, suspect.lines[0]?.line ?? suspect.start_line]
        : [failure?.file, failure?.line];
    if (file) engine.openInEditor(repository.path, file, line ?? 1).catch(showError);
  }
  useAction("openInEditor", open, Boolean(candidate?.diff ?? suspect ?? failure?.file));
}
