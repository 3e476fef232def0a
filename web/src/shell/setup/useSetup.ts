import { useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/http";

export const useSetup = () =>
  useQuery({ queryKey: ["setup"], queryFn: () => body(api.GET("/ui/api/setup")) });
