import { useQuery } from "@tanstack/react-query";
import { api } from "../../api/http";
import { allOf } from "../../api/team";

export const useTools = () =>
  useQuery({
    queryKey: ["tools"],
    queryFn: () => allOf((cursor) => api.GET("/api/v1/tools", { params: { query: { cursor } } })),
    staleTime: 60_000,
  });

export const useServers = () =>
  useQuery({
    queryKey: ["servers", "for a bot"],
    queryFn: () => allOf((cursor) => api.GET("/api/v1/servers", { params: { query: { cursor } } })),
  });
