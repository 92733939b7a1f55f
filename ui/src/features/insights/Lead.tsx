import { useMutation } from "@tanstack/react-query";
import { createContext, useContext, type ComponentProps } from "react";

import { engine, type Dimension } from "../../api/generated";
import { showError } from "../../components/toasts";
import { showOnly } from "../queue/view";

/** The repository that the figures count, or null for all, and the date on which they start. */
export const Scope = createContext<{ path: string | null; since: string }>({
  path: null,
  since: "",
});

interface Props extends ComponentProps<"button"> {
  /** What the queue is then narrowed to. */
  label: string;
  find: () => Promise<string[]>;
}

/** Leads to some defects in the queue. */
export function Lead({ label, find, ...button }: Props) {
  const follow = useMutation({
    mutationFn: find,
    onSuccess: (ids) => showOnly(label, ids),
    onError: showError,
  });
  return (
    <button
      type="button"
      className="lead"
      title={`Show in the queue: ${label}`}
      onClick={() => follow.mutate()}
      {...button}
    />
  );
}

/** Leads to the defects behind one of the engine's figures. */
export function Behind({
  figure,
  group,
  label,
  ...button
}: Omit<Props, "find"> & { figure: string; group?: [Dimension, string] }) {
  const { path, since } = useContext(Scope);
  return (
    <Lead
      name={figure}
      label={group ? `${label}, ${group[1]}` : label}
      find={() => engine.defectsBehind(path, figure, group ?? null, since)}
      {...button}
    />
  );
}
