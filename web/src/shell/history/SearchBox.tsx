import { Search } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { SEARCH_ID } from "../useShortcuts";
import styles from "./HistoryPage.module.css";

const PAUSE_MS = 200;

/** Searches once the typing pauses. */
export function SearchBox({ value, onSearch }: { value: string; onSearch: (text: string) => void }) {
  const [typed, setTyped] = useState<string | null>(null);
  const search = useEffectEvent((text: string) => {
    if (text !== value) onSearch(text);
    setTyped(null);
  });
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => search(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <search className={styles.search}>
      <Search aria-hidden />
      <input
        id={SEARCH_ID}
        type="search"
        aria-label="Search tasks"
        placeholder="Search tasks"
        autoComplete="off"
        maxLength={200}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </search>
  );
}
