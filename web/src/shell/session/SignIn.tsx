import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useEffect, useState } from "react";
import { Redirect } from "wouter";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";
import { Loading, Problem } from "../../ui/States";
import { Mark } from "../Mark";
import { useTitle } from "../useTitle";
import styles from "./SignIn.module.css";
import { signIn, useSession } from "./useSession";
import { setWanted, wanted } from "./wanted";

const inLink = (name: "code" | "task") => new URLSearchParams(location.hash.slice(1)).get(name);

/** Spends the code in the address, also one that is pasted there while this page is open. */
function useLink() {
  const [hadCode] = useState(() => Boolean(inLink("code")));
  const link = useMutation({ mutationFn: signIn });
  const { mutate } = link;
  useEffect(() => {
    const spend = () => {
      const [code, task] = [inLink("code"), inLink("task")];
      if (!code) return;
      if (task) setWanted(`/ui/tasks/${encodeURIComponent(task)}`);
      history.replaceState(null, "", location.pathname);
      mutate({ code });
    };
    spend();
    addEventListener("hashchange", spend);
    return () => removeEventListener("hashchange", spend);
  }, [mutate]);
  return { error: link.error, isPending: link.isPending || (hadCode && link.isIdle) };
}

export function SignIn() {
  useTitle("Sign in");
  const session = useSession();
  const link = useLink();
  const byToken = useMutation({ mutationFn: signIn });
  const [token, setToken] = useState("");

  if (link.isPending || !session.isFetched) return <Loading what="deskhand" />;
  if (session.data) return <Redirect to={`~${wanted()}`} replace />;

  const submit = (event: FormEvent) => {
    event.preventDefault();
    byToken.mutate({ token: token.trim() });
  };
  return (
    <main className={styles.page}>
      <div className={styles.card}>
        <Mark size={36} />
        <h1>Sign in to deskhand</h1>
        {byToken.isIdle && <Problem error={link.error} />}
        <p>
          Run this where deskhand is installed, from <code>.venv/bin</code> in a clone. It gives you a link
          that signs you in once. If you were invited, ask an admin for a fresh link.
        </p>
        <pre>deskhand open</pre>
        <p>If you were invited, ask an admin for a new link.</p>
        <p className={styles.or}>or</p>
        <form onSubmit={submit}>
          <Field
            label="Token"
            hint={
              <>
                One that an admin made for you, or the owner's: <code>DESKHAND_TOKEN</code> if that is set, or
                else the file <code>token</code> in the data folder, usually{" "}
                <code>~/.local/share/deskhand</code>.
              </>
            }
          >
            {(ties) => (
              <input
                {...ties}
                type="password"
                autoComplete="current-password"
                required
                value={token}
                onChange={(event) => setToken(event.target.value)}
              />
            )}
          </Field>
          <Problem error={byToken.error} />
          <Button type="submit" look="primary" disabled={byToken.isPending}>
            Sign in
          </Button>
        </form>
      </div>
    </main>
  );
}
