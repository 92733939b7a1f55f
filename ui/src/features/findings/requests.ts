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

/** Shows its progress, and then the review, unless one has looked elsewhere meanwhile. */
export function startReview(asked: Asked) {
  const id = `request ${JSON.stringify(asked)}`;
  const isUnderWay = reviewRequests.get().some((it) => it.id === id && it.error === undefined);
  if (!isUnderWay) {
    forget(id);
    reviewRequests.set([{ ...asked, id, at: Date.now() }, ...reviewRequests.get()]);
    void follow(id, asked);
  }
  goTo("reviews", id);
}

async function follow(id: string, { path, what, options }: Asked) {
  const isInView = () => route.get().page === "reviews" && route.get().reviews === id;
  try {
    const review = await engine.review(path, what, options);
    await refresh();
    if (!isInView())
      showToast({ tone: "good", title: `Reviewed: ${review.title}`, body: review.summary });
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
