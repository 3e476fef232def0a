import { useQuery } from "@tanstack/react-query";

/** The Markdown parser, which is too heavy for the first load. Not `lazy`, since React holds a fallback 300 ms. */
export const useParser = () =>
  useQuery({
    queryKey: ["markdown-parser"],
    queryFn: () => import("./Parsed"),
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: Number.POSITIVE_INFINITY,
    retry: false,
  });
