import { useComputers } from "../../api/useComputers";
import { Section } from "../../ui/Section";
import { Copyable } from "../kit/Copyable";
import styles from "../kit/kit.module.css";

const BASE = `${location.origin}/api/v1`;

function Endpoint({ what, about, path }: { what: string; about: string; path: string }) {
  return (
    <li className={styles.endpoint}>
      <div className={styles.what}>
        <h3>{what}</h3>
        <p>{about}</p>
      </div>
      <Copyable what={`the address for ${what}`} text={BASE + path} />
    </li>
  );
}

export function OwnEndpoints() {
  const named = useComputers().data?.filter(({ name }) => name) ?? [];
  const tools = "Its screen, shell, files, code and browser";
  return (
    <Section
      title="deskhand as an MCP server"
      about="Give another agent one of these addresses, and a token to send as its bearer token. They speak streamable HTTP."
    >
      <ul className={styles.plain}>
        <Endpoint what="Tasks" about="Create and follow tasks" path="/mcp" />
        {named.map(({ id, name }) => (
          <Endpoint
            key={id}
            what={`${name}`}
            about={tools}
            path={`/computers/${encodeURIComponent(`${name}`)}/mcp`}
          />
        ))}
        {!named.length && <Endpoint what="A named computer" about={tools} path="/computers/NAME/mcp" />}
      </ul>
    </Section>
  );
}
