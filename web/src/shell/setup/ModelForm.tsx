import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { api, body } from "../../api/http";
import type { Schemas } from "../../api/types";
import { Button } from "../../ui/Button";
import { Choice } from "../../ui/Choice";
import { Problem } from "../../ui/States";
import { Findings } from "./Findings";
import { AnthropicFields, ServerFields } from "./ProviderFields";
import styles from "./SetupPage.module.css";

const PROVIDERS = [
  ["anthropic", "Anthropic"],
  ["server", "Local server"],
] as const;

type Props = { whyNot: string | null; onSaved: (findings: Schemas["Finding"][]) => Promise<void> };

export function ModelForm({ whyNot, onSaved }: Props) {
  const [provider, setProvider] = useState<"anthropic" | "server">("anthropic");
  const trial = useMutation({
    mutationFn: (tried: Schemas["NewSetup"]) => body(api.POST("/ui/api/setup", { body: tried })),
    onSuccess: ({ ok, findings }, { save }) => (ok && save ? onSaved(findings) : undefined),
  });
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (trial.isPending) return;
    const entered = [...new FormData(event.currentTarget)].map(([name, value]) => [
      name,
      String(value).trim(),
    ]);
    const save = (event.nativeEvent as SubmitEvent).submitter?.getAttribute("value") === "save";
    trial.mutate({ ...Object.fromEntries(entered.filter(([, value]) => value)), save });
  };
  // It is said of the key. A server takes other settings, and saving them gives its own refusal.
  const refusal = provider === "anthropic" ? whyNot : null;
  const outdate = () => trial.isPending || trial.reset();
  return (
    <div className={styles.form}>
      <Choice
        label="Provider"
        options={PROVIDERS}
        value={provider}
        onChange={(chosen) => {
          setProvider(chosen);
          trial.reset();
        }}
      />
      <form onSubmit={submit} onChange={outdate}>
        {provider === "anthropic" ? <AnthropicFields /> : <ServerFields />}
        <div role="status">
          {trial.isPending && (
            <p className={styles.note}>Asking the model. A local one may take a minute to load.</p>
          )}
          {trial.data && <Findings findings={trial.data.findings} />}
        </div>
        <Problem error={trial.error} />
        {refusal && <p className={styles.note}>{refusal}</p>}
        <div className={styles.buttons}>
          <Button type="submit" look="primary" value="save" disabled={refusal !== null}>
            Save
          </Button>
          <Button type="submit">Test</Button>
          {!refusal && <span className={styles.note}>Saving tests it first.</span>}
        </div>
      </form>
    </div>
  );
}
