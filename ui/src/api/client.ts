import { QueryClient } from "@tanstack/react-query";

// The engine is local: being offline changes nothing, and an error would only repeat.
export const client = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false },
    mutations: { networkMode: "always" },
  },
});
