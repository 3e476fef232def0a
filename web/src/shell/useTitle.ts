import { useEffect } from "react";

export function useTitle(page: string, waiting = 0) {
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${page} · deskhand`;
  }, [page, waiting]);
}
