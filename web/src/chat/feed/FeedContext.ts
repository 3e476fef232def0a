import { createContext, useContext, useState } from "react";
import type { Shot } from "./shots";

type Shared = {
  taskId: string;
  /** The rows that are unfolded, kept here since a row is unmounted when it scrolls away. */
  unfolded: Set<string>;
  onUnfold: () => void;
  enlarge: (shot: Shot) => void;
};

export const FeedContext = createContext<Shared | null>(null);
export const useShared = () => useContext(FeedContext) as Shared;

export function useUnfolded(key: string): [boolean, () => void] {
  const { unfolded, onUnfold } = useShared();
  const [isOpen, setOpen] = useState(unfolded.has(key));
  const toggle = () => {
    if (isOpen) unfolded.delete(key);
    else {
      unfolded.add(key);
      onUnfold();
    }
    setOpen(!isOpen);
  };
  return [isOpen, toggle];
}
