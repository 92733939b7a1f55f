import { useMutation } from "@tanstack/react-query";

import { engine, type Case } from "../../../api/generated";
import { refresh } from "../../../api/live";
import { showError } from "../../../components/toasts";
import { createStore } from "../../../store";

/** A commit that has been looked at. Its label is null when it was skipped. */
interface Card {
  commit: Case;
  isFix: boolean | null;
}

/** The engine forgets a commit once it is labelled, so going back needs a record here. */
export const deck = createStore<{ path: string | null; seen: Card[]; at: number }>({
  path: null,
  seen: [],
  at: 0,
});

/** The commit in view, and the ways on from it. A label moves on before it is stored. */
export function useDeck(waiting: Case[]) {
  const now = deck.useValue();
  const { seen, at } = now;
  const fresh = waiting.find(({ id }) => seen.every(({ commit }) => commit.id !== id));
  const card = seen[at] ?? (fresh && { commit: fresh, isFix: null });
  const store = useMutation({
    // One at a time, so that a changed label is the later one.
    scope: { id: "label" },
    mutationFn: ([id, isFix]: [string, boolean]) => engine.labelCase(id, isFix),
    onSuccess: () => void refresh(),
    onError: (error, [id]) => {
      showError(error);
      const forget = (it: Card) => (it.commit.id === id ? { ...it, isFix: null } : it);
      deck.set({ ...deck.get(), seen: deck.get().seen.map(forget) });
    },
  });

  function moveOn(isFix: boolean | null) {
    if (!card) return;
    if (isFix !== null) store.mutate([card.commit.id, isFix]);
    const marked = { ...card, isFix: isFix ?? card.isFix };
    deck.set({ ...now, seen: [...seen.slice(0, at), marked, ...seen.slice(at + 1)], at: at + 1 });
  }
  const labelled = seen.filter(({ isFix }) => isFix !== null);
  return {
    card,
    moveOn,
    canGoBack: at > 0,
    goBack: () => deck.set({ ...now, at: at - 1 }),
    skipped: seen.length - labelled.length,
    takeUpSkipped: () => deck.set({ ...now, seen: labelled, at: labelled.length }),
  };
}
