import { useState } from "react";
import { Link } from "wouter";
import { queries } from "../../api/queries";
import type { Schemas } from "../../api/types";
import { buttonClass } from "../../ui/Button";
import { Loading, Problem, withCode } from "../../ui/States";
import { PageBody } from "../PageBody";
import { PageHeader } from "../PageHeader";
import { Demo } from "./Demo";
import { Findings } from "./Findings";
import { ModelForm } from "./ModelForm";
import styles from "./SetupPage.module.css";
import { useSetup } from "./useSetup";

/** On the first run it stands in for the composer, which takes its place as soon as a model is saved. */
export function SetupPage() {
  const { data: setup, error, isPending, refetch } = useSetup();
  const [saved, setSaved] = useState<Schemas["Finding"][] | null>(null);
  const onSaved = async (findings: Schemas["Finding"][]) => {
    await queries.invalidateQueries({ queryKey: ["setup"] });
    setSaved([...findings, { ok: true, text: "Saved. It is used from the next model call." }]);
  };
  return (
    <>
      <PageHeader title={setup?.ready === false ? "Set up" : "Models"} />
      <PageBody>
        {isPending && <Loading what="the set-up" />}
        {!setup && <Problem error={error} onRetry={refetch} />}
        {setup && (
          <div className={styles.setup}>
            {setup.ready ? <InUse models={setup.models} /> : <Missing problem={setup.problem} />}
            {saved && setup.ready ? (
              <div className={styles.form}>
                <Findings findings={saved} />
                <div className={styles.buttons}>
                  <Link href="/" className={buttonClass("primary")}>
                    Start a task
                  </Link>
                </div>
              </div>
            ) : (
              <ModelForm whyNot={setup.can_save ? null : setup.why_not} onSaved={onSaved} />
            )}
            {!setup.ready && <Demo />}
          </div>
        )}
      </PageBody>
    </>
  );
}

function Missing({ problem }: { problem: string | null }) {
  // The rest is for someone at a terminal, and the form does the same.
  const [what = "", ...rest] = (problem ?? "").split(/(?<=\.) /);
  return (
    <>
      <h2>Connect a model</h2>
      <p>Give deskhand an Anthropic key, or a model server of your own.</p>
      <details className={styles.missing}>
        <summary>{withCode(what)}</summary>
        <p>{withCode(rest.join(" ") || "Run `deskhand doctor` to see more.")}</p>
      </details>
    </>
  );
}

function InUse({ models }: { models: Record<string, string> }) {
  return (
    <>
      <h2>Models in use</h2>
      <dl className={styles.models}>
        {Object.entries(models).map(([role, model]) => (
          <div key={role}>
            <dt>{role}</dt>
            <dd>
              <code>{model}</code>
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
