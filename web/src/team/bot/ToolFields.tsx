import { useState } from "react";
import { Link } from "wouter";
import { EVERY } from "../../api/team";
import { plural } from "../../text/format";
import { Button } from "../../ui/Button";
import { CheckField } from "../../ui/Form";
import { Section } from "../../ui/Section";
import { Problem } from "../../ui/States";
import styles from "../pages.module.css";
import { toggled } from "../useEdits";
import { useServers, useTools } from "./useTools";
import type { BotEditing } from "./values";

const ALL = "*";
const isPython = (pattern: string) => pattern.startsWith("python__"); // ALL does not give these.
const allOfServer = ({ name }: { name: string }) => `${name}__*`;

export function ServerFields({ values: { servers, tools, workspace }, edit }: BotEditing) {
  const found = useServers();
  const isNear = (home: string) => [workspace, EVERY].includes(home);
  const offered = found.data?.filter((each) => isNear(each.workspace) || servers.includes(each.id));
  return (
    <Section title="MCP servers" about="Outside tools that it can call.">
      {!offered && <Problem error={found.error} onRetry={found.refetch} />}
      {offered?.length === 0 && (
        <p className={styles.faint}>
          Its workspace has no <Link href="/servers">MCP server</Link>.
        </p>
      )}
      {Boolean(offered?.length) && (
        <div className={styles.checks}>
          {offered?.map((server) => (
            <CheckField
              key={server.id}
              label={server.name}
              hint={
                isNear(server.workspace)
                  ? (server.problem ?? (server.checked_at && plural(server.tools.length, "tool")))
                  : "In another workspace"
              }
              value={servers.includes(server.id)}
              onChange={(isIn) =>
                edit({
                  servers: toggled(servers, server.id, isIn),
                  tools: toggled(tools, allOfServer(server), isIn && !tools.includes(ALL)),
                })
              }
            />
          ))}
        </div>
      )}
    </Section>
  );
}

export function ToolFields({ values: { tools, servers }, edit }: BotEditing) {
  const found = useTools();
  const its = useServers().data?.filter(({ id }) => servers.includes(id)) ?? [];
  const known = new Map([
    ...(found.data ?? []).map(
      (tool) => [tool.name, tool.problem ?? tool.description.split(/(?<=\.)\s/)[0]] as const,
    ),
    ...its.map((server) => [allOfServer(server), `Every tool of ${server.name}.`] as const),
  ]);
  const hasAll = tools.includes(ALL);
  const offered = [...new Set([...known.keys(), ...tools])].filter((name) => !hasAll || isPython(name));
  const usual = [...known.keys()].filter((name) => !isPython(name));
  return (
    <Section
      title="Allowed tools"
      about="It can always ask for help or approval. Only a coordinator can hand over tasks or change workspaces."
    >
      {!found.data && <Problem error={found.error} onRetry={found.refetch} />}
      <CheckField
        label="All built-in tools, and those of its servers"
        disabled={!found.data}
        value={hasAll}
        onChange={(isOn) => edit({ tools: [...(isOn ? [ALL] : usual), ...tools.filter(isPython)] })}
      />
      {offered.length > 0 && (
        <div className={styles.checks}>
          {offered.map((name) => (
            <CheckField
              key={name}
              label={name}
              hint={known.get(name)}
              value={tools.includes(name)}
              onChange={(isIn) => edit({ tools: toggled(tools, name, isIn) })}
            />
          ))}
        </div>
      )}
      {!hasAll && <NewPattern onAdd={(pattern) => edit({ tools: toggled(tools, pattern, true) })} />}
    </Section>
  );
}

function NewPattern({ onAdd }: { onAdd: (pattern: string) => void }) {
  const [typed, setTyped] = useState("");
  const add = () => {
    if (typed.trim()) onAdd(typed.trim());
    setTyped("");
  };
  return (
    <div className={styles.adding}>
      <input
        aria-label="Another tool or pattern"
        placeholder="Another name, or a pattern: browser_*"
        spellCheck={false}
        autoCapitalize="none"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          add();
        }}
      />
      <Button onClick={add}>Allow</Button>
    </div>
  );
}
