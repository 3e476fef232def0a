// Kept for the tab, and not in the address, so that it outlasts pasting a sign-in link there.
const KEY = "deskhand.wanted";
const FIRST_PAGE = "/ui/";

export function setWanted(path = FIRST_PAGE) {
  try {
    if (!path.startsWith("/ui/sign-in")) sessionStorage.setItem(KEY, path);
  } catch {
    // Without storage, signing in leads to the first page.
  }
}

/** The whole path of the page that signing in leads to. */
export function wanted(): string {
  try {
    return sessionStorage.getItem(KEY) ?? FIRST_PAGE;
  } catch {
    return FIRST_PAGE;
  }
}
