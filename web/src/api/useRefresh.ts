import { useEffect, useRef } from "react";
import { queries } from "./queries";

/** Fetches the queries of that name again when `sign` changes, once for all the changes within `withinMs`. */
export function useRefresh(name: string, sign: string | number, withinMs: number) {
  const seen = useRef(sign);
  const isDue = useRef(false);
  useEffect(() => {
    if (seen.current === sign) return;
    seen.current = sign;
    if (isDue.current) return;
    isDue.current = true;
    setTimeout(() => {
      isDue.current = false;
      void queries.invalidateQueries({ queryKey: [name] });
    }, withinMs);
  }, [name, sign, withinMs]);
}
