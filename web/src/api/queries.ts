import { QueryClient } from "@tanstack/react-query";
import { ApiError } from "./http";

const mayPass = (error: Error) => !(error instanceof ApiError) || error.status === 0 || error.status >= 500;

// The gateway is often on this machine, so the browser being offline says nothing about it.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => failures < 2 && mayPass(error) },
    mutations: { networkMode: "always" },
  },
});
