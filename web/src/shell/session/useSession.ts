import { useQuery } from "@tanstack/react-query";
import { ApiError, api, SIGNED_OUT } from "../../api/http";
import { queries } from "../../api/queries";

const KEY = ["session"];

async function isSignedIn(): Promise<boolean> {
  try {
    await api.GET("/ui/api/session");
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return false;
    throw error;
  }
}

function forget() {
  queries.setQueryData(KEY, false);
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== KEY[0] });
}

addEventListener(SIGNED_OUT, forget);

const SESSION = { queryKey: KEY, queryFn: isSignedIn, retry: false };

/** Asked again whenever the tab is shown, so signing in or out in another tab counts here too. */
export const useSession = () => useQuery(SESSION);

export async function signIn(proof: { code: string } | { token: string }) {
  await queries.prefetchQuery(SESSION); // So that no 401 from before the cookie arrives after it.
  let refusal: unknown = new Error("This browser did not keep the cookie. Allow cookies for this address.");
  await api.POST("/ui/api/session", { body: proof }).catch((error) => {
    refusal = error;
  });
  // A spent link does not matter to a browser that is signed in already.
  if (!(await queries.fetchQuery(SESSION))) throw refusal;
}

export async function signOut() {
  await api.DELETE("/ui/api/session");
  forget();
}
