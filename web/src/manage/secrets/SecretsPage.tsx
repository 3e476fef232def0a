import { useQuery } from "@tanstack/react-query";
import { KeyRound, Trash2 } from "lucide-react";
import { useState } from "react";
import { api } from "../../api/http";
import { allOf, refreshTeam, useMay } from "../../api/team";
import { useViewer } from "../../api/useViewer";
import { Confirm } from "../../chat/header/Confirm";
import { actorWithin } from "../../text/actors";
import { Ago } from "../../ui/Ago";
import { Button } from "../../ui/Button";
import { Section } from "../../ui/Section";
import { ListPage } from "../kit/ListPage";
import { useWhere, useWithin } from "../kit/places";
import { dotted, Row } from "../kit/Row";
import { Terms } from "../kit/Terms";
import { type Secret, SecretForm } from "./SecretForm";

const remove = ({ name, workspace }: Secret) =>
  api
    .DELETE("/api/v1/secrets/{name}", { params: { path: { name }, query: { workspace } } })
    .then(refreshTeam);

function Guide() {
  return (
    <>
      <Section
        title="How a task uses one"
        about="Name it in the task. The agent writes one of these, and its computer fills in the value."
      >
        <Terms
          of={[
            [<code key="typed">{"{{secret:NAME}}"}</code>, "Typed on the keyboard, as the value."],
            [
              <code key="code">{"{{totp:NAME}}"}</code>,
              "Typed on the keyboard, as the current one-time code.",
            ],
            [<code key="shell">$NAME</code>, "A variable in the shell, unless the secret is kept to sites."],
          ]}
        />
      </Section>
      <Section
        title="What masking cannot do"
        about="Values are masked in output, reports and messages before those are stored or sent to a model."
      >
        <Terms
          of={[
            [
              "The screen",
              "A screenshot shows whatever is on the screen, so a secret that a page displays is seen.",
            ],
            [
              "Other spellings",
              "Base64, URL and JSON spellings are known. A value that a command reverses or encrypts is not.",
            ],
            [
              "The past",
              "What was stored before it was set stays as it is, and a replaced value is no longer masked.",
            ],
          ]}
        />
      </Section>
    </>
  );
}

export function SecretsPage() {
  const workspace = useWithin();
  const [may, where, viewer] = [useMay(), useWhere(), useViewer()];
  const [edited, edit] = useState<Secret | "new" | null>(null);
  const [doomed, doom] = useState<Secret | null>(null);
  const list = useQuery({
    queryKey: ["team", "secret-list", workspace],
    queryFn: () =>
      allOf((cursor) => api.GET("/api/v1/secrets", { params: { query: { workspace, cursor } } })),
  });
  const row = (secret: Secret) => {
    const canChange = may("admin", secret.workspace);
    return (
      <Row
        key={`${secret.workspace} ${secret.name}`}
        icon={KeyRound}
        name={secret.name}
        note={dotted(secret.description, where(secret.workspace))}
        facts={
          <>
            <p>{secret.sites.length ? `Only on ${secret.sites.join(", ")}` : "Any site, and the shell"}</p>
            <p>
              Set <Ago at={secret.set_at} /> by {actorWithin(secret.set_by, viewer)}
            </p>
          </>
        }
        button={
          canChange && (
            <Button aria-label={`Replace or edit ${secret.name}`} onClick={() => edit(secret)}>
              Replace
            </Button>
          )
        }
        actions={[canChange && { label: "Delete", icon: Trash2, danger: true, onSelect: () => doom(secret) }]}
      />
    );
  };
  return (
    <ListPage
      title="Secrets"
      icon={KeyRound}
      none="No secrets yet"
      about="Passwords and keys that tasks can use without the model seeing them. A value is stored encrypted and never shown again."
      list={list}
      row={row}
      adders={[may("admin") && { label: "New secret", onClick: () => edit("new") }]}
    >
      <Guide />
      {edited && (
        <SecretForm
          secret={edited === "new" ? null : edited}
          others={list.data ?? []}
          onClose={() => edit(null)}
        />
      )}
      {doomed && (
        <Confirm
          title={`Delete ${doomed.name}?`}
          action="Delete secret"
          run={() => remove(doomed)}
          onClose={() => doom(null)}
        >
          Tasks can no longer use it. This cannot be undone.
        </Confirm>
      )}
    </ListPage>
  );
}
