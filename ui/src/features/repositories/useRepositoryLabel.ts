import { useQuery } from "@tanstack/react-query";

import type { Repository } from "../../api/generated";
import { queries } from "../../api/queries";
import { labelAmong } from "../../text/format";

export const useRepositoryLabel = (repository: Repository) =>
  labelAmong(useQuery(queries.repositories).data ?? [], repository);
