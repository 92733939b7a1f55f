import { useQuery } from "@tanstack/react-query";

import { client } from "../../api/client";
import type { Repository } from "../../api/generated";
import { queries } from "../../api/queries";
import { SelectField } from "../../components/FormDialog";
import { route } from "../../shell/route";

/** The path of the repository that the selected item belongs to. */
function repositoryInView() {
  const { page, ...selected } = route.get();
  if (page === "repositories") return selected.repositories;
  if (page !== "queue" && page !== "sources") return undefined;
  const { queryKey } = { queue: queries.summaries, sources: queries.sources }[page];
  const items = client.getQueryData<{ id: string; repository: Repository }[]>([...queryKey]);
  return items?.find(({ id }) => id === selected[page])?.repository.path;
}

interface Props {
  autoFocus?: boolean;
  initial?: string;
  onChange?: (path: string) => void;
}

/** Enters a repository's path as `repository`, and asks only when there are several. */
export function RepositoryField({ autoFocus, initial, onChange }: Props) {
  const repositories = useQuery(queries.repositories).data ?? [];
  if (repositories.length < 2) {
    return <input type="hidden" name="repository" value={repositories[0]?.path ?? ""} />;
  }
  return (
    <SelectField
      name="repository"
      label="Repository"
      defaultValue={initial ?? repositoryInView()}
      autoFocus={autoFocus}
      onChange={({ target }) => onChange?.(target.value)}
    >
      {repositories.map(({ name, path }) => (
        <option key={path} value={path}>
          {name} · {path}
        </option>
      ))}
    </SelectField>
  );
}
