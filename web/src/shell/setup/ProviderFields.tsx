import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../../api/http";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";
import { Problem } from "../../ui/States";
import styles from "./SetupPage.module.css";

const VERBATIM = { autoComplete: "off", autoCapitalize: "off", spellCheck: false };

export function AnthropicFields() {
  return (
    <Field label="API key" hint="Make one in the Claude Console. It is kept in .env, where deskhand runs.">
      {(ties) => (
        <input {...ties} {...VERBATIM} name="anthropic_key" type="password" placeholder="sk-ant-…" required />
      )}
    </Field>
  );
}

export function ServerFields() {
  const [address, setAddress] = useState("");
  const [key, setKey] = useState("");
  const listing = useMutation({
    mutationFn: () =>
      body(
        api.POST("/ui/api/setup/models", {
          body: { base_url: address.trim(), key: key.trim() || undefined },
        }),
      ),
  });
  const models = listing.data?.models;
  const hint = models?.length === 0 ? "The server lists no models." : "It must see images and call tools.";
  return (
    <>
      <Field label="Address" hint="Of Ollama, LM Studio, vLLM or another server that speaks OpenAI's API.">
        {(ties) => (
          <input
            {...ties}
            {...VERBATIM}
            name="base_url"
            inputMode="url"
            placeholder="http://localhost:11434/v1"
            required
            value={address}
            onChange={(event) => {
              setAddress(event.target.value);
              listing.reset();
            }}
          />
        )}
      </Field>
      <Field label="Key, if it needs one">
        {(ties) => (
          <input
            {...ties}
            {...VERBATIM}
            name="key"
            type="password"
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        )}
      </Field>
      <Field label="Model" hint={hint}>
        {(ties) => (
          <div className={styles.model}>
            {models?.length ? (
              <select {...ties} name="model">
                {models.map((model) => (
                  <option key={model}>{model}</option>
                ))}
              </select>
            ) : (
              <input {...ties} {...VERBATIM} name="model" required />
            )}
            <Button disabled={!address.trim()} onClick={() => listing.mutate()}>
              {listing.isPending ? "Listing…" : "List models"}
            </Button>
          </div>
        )}
      </Field>
      <Problem error={listing.error} />
    </>
  );
}
