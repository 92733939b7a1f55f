import { client } from "../../api/client";
import { isDarnerError } from "../../api/errors";
import { refresh } from "../../api/live";
import { engine, type Reviewed, type ReviewOptions } from "../../api/generated";
import { showError, showToast } from "../../components/toasts";
import { goTo, route, select } from "../../shell/route";
import { createStore } from "../../store";

interface Asked {
  path: string;
  what: Reviewed;
  options: Partial<ReviewOptions>;
}

/** A review asked for in this window, until it is stored. One that failed stays until dismissed. */
export interface ReviewRequest extends Asked {
  id: string;
  at: number;
  error?: unknown;
}

/** Newest first. */
export const reviewRequests = createStore<ReviewRequest[]>([]);

export const forget = (id: string) =>
  reviewRequests.set(reviewRequests.get().filter((it) => it.id !== id));

/** Reviews shows its progress and its result. On any other page, a toast does. */
export function startReview(asked: Asked) {
  const id = `request ${JSON.stringify(asked)}`;
  const isUnderWay = reviewRequests.get().some((it) => it.id === id && it.error === undefined);
  if (!isUnderWay) {
    forget(id);
    reviewRequests.set([{ ...asked, id, at: Date.now() }, ...reviewRequests.get()]);
    void follow(id, asked);
  }
  select("reviews", id);
  if (route.get().page !== "reviews")
    showToast({ tone: "busy", title: "The review has started", action: opener(id) });
}

const opener = (id: string) => ({ name: "open", label: "Open", run: () => goTo("reviews", id) });

async function follow(id: string, { path, what, options }: Asked) {
  const isInView = () => route.get().page === "reviews" && route.get().reviews === id;
  try {
    const review = await engine.review(path, what, options);
    // Also while no page shows the list, since a page drops a selection that its list lacks.
    await Promise.all([
      refresh(),
      client.refetchQueries({ queryKey: ["reviews"], type: "inactive" }),
    ]);
    if (!isInView())
      showToast({
        tone: "good",
        title: `Reviewed: ${review.title}`,
        body: review.summary,
        action: opener(review.id),
      });
    if (route.get().reviews === id) select("reviews", review.id);
    forget(id);
  } catch (error) {
    if (isDarnerError(error) && error.code === "cancelled") {
      forget(id);
      return;
    }
    reviewRequests.set(reviewRequests.get().map((it) => (it.id === id ? { ...it, error } : it)));
    if (!isInView()) showError(error);
  }
}
