import { createContext } from "react";

/** `isBeside` is false while the sidebar is folded away, and in a small window, where it is a drawer. */
export const SidebarControl = createContext({ isBeside: true, openerId: "", toggle: () => {} });
