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

/** Asked again whenever the tab is shown, so signing in or out in another tab counts here too. */
export const useSession = () => useQuery({ queryKey: KEY, queryFn: isSignedIn, retry: false });

export async function signIn(proof: { code: string } | { token: string }) {
  await api.POST("/ui/api/session", { body: proof });
  await queries.cancelQueries({ queryKey: KEY }); // It may have been asked before there was a cookie.
  if (!(await isSignedIn())) {
    throw new Error("This browser did not keep the cookie. Allow cookies for this address, and try again.");
  }
  queries.setQueryData(KEY, true);
}

export async function signOut() {
  await api.DELETE("/ui/api/session");
  forget();
}
