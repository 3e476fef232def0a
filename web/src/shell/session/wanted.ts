// Kept for the tab, and not in the address, so that it outlasts pasting a sign-in link there.
const KEY = "deskhand.wanted";

export function rememberWanted() {
  try {
    if (!location.pathname.endsWith("/sign-in"))
      sessionStorage.setItem(KEY, location.pathname + location.search);
  } catch {
    // Without storage, signing in leads to the first page.
  }
}

/** The whole path of the page that last led to signing in. */
export function wanted(): string {
  try {
    return sessionStorage.getItem(KEY) ?? "/ui/";
  } catch {
    return "/ui/";
  }
}
