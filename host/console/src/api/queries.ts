import { MutationCache, QueryClient } from "@tanstack/react-query";
import { session } from "../session/session";

export const queries: QueryClient = new QueryClient({
  // The host may well be on this machine, so being offline says nothing about it.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  // One change can alter any list: disabling a plugin blocks others, and withdraws its tools and contributions.
  mutationCache: new MutationCache({ onSettled: () => queries.invalidateQueries() }),
});

session.subscribe(() => {
  queries.removeQueries();
});
