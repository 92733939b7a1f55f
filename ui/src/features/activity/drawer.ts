import { createStore } from "../../store";

/** Null while it is closed. `unfolded` is the id of the run or job whose details show. */
export const drawer = createStore<{ unfolded?: string } | null>(null);

export const showActivity = (id?: string) => drawer.set({ unfolded: id });
