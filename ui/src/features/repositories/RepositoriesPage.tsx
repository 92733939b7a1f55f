import { useQuery } from "@tanstack/react-query";

import { ActionButton } from "../../actions/ActionButton";
import { IsInPlace } from "../../actions/remedies";
import { queries } from "../../api/queries";
import { Listing, Row } from "../../components/Listing";
import { select, useSelection } from "../../shell/route";
import { RepositoryView } from "./RepositoryView";
import { useIsMakingSample } from "./sample";

export function RepositoriesPage() {
  const repositories = useQuery(queries.repositories).data ?? [];
  // Clones share an id, so only the path tells them apart.
  const paths = repositories.map(({ path }) => path);
  const selected = useSelection("repositories", paths);
  const repository = repositories.find(({ path }) => path === selected);
  const choose = (path: string) => select("repositories", path);

  return (
    <Listing
      label="Repositories"
      ids={paths}
      selected={selected}
      onSelect={choose}
      rows={repositories.map(({ name, path }) => (
        <Row key={path} selected={path === selected} onSelect={() => choose(path)}>
          <span className="row-title truncate">{name}</span>
          <span className="row-note truncate">{path}</span>
        </Row>
      ))}
      footer={
        <>
          <ActionButton action="addRepository" />
          <ActionButton action="trySample" variant="ghost" busy={useIsMakingSample()} />
        </>
      }
    >
      <IsInPlace value>
        {repository && <RepositoryView key={repository.path} repository={repository} />}
      </IsInPlace>
    </Listing>
  );
}
