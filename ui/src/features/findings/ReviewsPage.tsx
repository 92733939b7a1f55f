import { useQuery } from "@tanstack/react-query";
import { ScanSearch } from "lucide-react";
import { useState } from "react";

import { ActionButton } from "../../actions/ActionButton";
import { useAction } from "../../actions/registry";
import { reviewQueries } from "../../api/reviews";
import type { Review } from "../../api/generated";
import { Empty } from "../../components/Empty";
import { Listing, Row } from "../../components/Listing";
import { Loaded } from "../../components/Loaded";
import { Status } from "../../components/Status";
import { Age } from "../../components/Time";
import { select, useSelection } from "../../shell/route";
import { folderName } from "../../text/format";
import { reviewRequests } from "./requests";
import { RequestView, rowOf } from "./RequestView";
import { ReviewView } from "./ReviewView";
import { StartReviewDialog } from "./StartReviewDialog";
import { stateOf } from "./words";

export function ReviewsPage() {
  return (
    <Loaded query={useQuery(reviewQueries.all)} loading="Reading the reviews">
      {(reviews) => <Reviews reviews={reviews} />}
    </Loaded>
  );
}

function Reviews({ reviews }: { reviews: Review[] }) {
  const requests = reviewRequests.useValue();
  const rows = [
    ...requests.map(rowOf),
    ...reviews.map((it) => ({
      id: it.id,
      title: it.title,
      path: it.repository.path,
      at: it.at,
      state: stateOf(it),
    })),
  ];
  const ids = rows.map(({ id }) => id);
  const selected = useSelection("reviews", ids);
  const request = requests.find(({ id }) => id === selected);
  const review = reviews.find(({ id }) => id === selected);
  const [isStarting, setStarting] = useState(false);
  useAction("startReview", () => setStarting(true));

  return (
    <>
      {rows.length === 0 ? (
        <Empty
          icon={<ScanSearch />}
          title="No reviews yet"
          action={<ActionButton action="startReview" variant="primary" />}
        >
          Review your uncommitted work, a commit, a patch or a pull request. Each finding comes with
          its evidence, on its line of the diff.
        </Empty>
      ) : (
        <Listing
          label="Reviews"
          ids={ids}
          selected={selected}
          onSelect={(id) => select("reviews", id)}
          footer={<ActionButton action="startReview" />}
          rows={rows.map(({ id, title, path, at, state }) => (
            <Row key={id} selected={id === selected} onSelect={() => select("reviews", id)}>
              <span className="row-title truncate" title={title}>
                {title}
              </span>
              <span className="row-line">
                <span className="details">
                  <span className="truncate">{folderName(path)}</span>
                  <Age of={at} />
                </span>
                <Status state={state} />
              </span>
            </Row>
          ))}
        >
          {request && <RequestView request={request} />}
          {review && <ReviewView key={review.id} review={review} />}
        </Listing>
      )}
      {isStarting && (
        <StartReviewDialog
          failed={request?.error === undefined ? undefined : request}
          path={request?.path ?? review?.repository.path}
          onClose={() => setStarting(false)}
        />
      )}
    </>
  );
}
