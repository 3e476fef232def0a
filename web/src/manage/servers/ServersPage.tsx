import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plug, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { api } from "../../api/http";
import { allOf, EVERY, refreshTeam, useBots, useMay } from "../../api/team";
import { Confirm } from "../../chat/header/Confirm";
import { oneLine } from "../../text/calls";
import { plural } from "../../text/format";
import { Ago } from "../../ui/Ago";
import { Button } from "../../ui/Button";
import { Problem, withCode } from "../../ui/States";
import { ListPage } from "../kit/ListPage";
import { useWhere, useWithin } from "../kit/places";
import { dotted, Row } from "../kit/Row";
import { Terms } from "../kit/Terms";
import { OwnEndpoints } from "./OwnEndpoints";
import { type Server, ServerForm } from "./ServerForm";

const at = ({ id }: Server) => ({ params: { path: { id } } });

/** It is checked each time that it has been `saved`. */
type RowProps = { server: Server; saved: Server | null; onEdit: () => void; onDelete: () => void };

function ServerRow({ server, saved, onEdit, onDelete }: RowProps) {
  const { name, connection, tools, problem, checked_at } = server;
  const may = useMay();
  const where = useWhere();
  const users = useBots().data?.filter((bot) => bot.servers.includes(server.id)) ?? [];
  const checking = useMutation({
    mutationFn: () => api.POST("/api/v1/servers/{id}/check", at(server)),
    onSuccess: refreshTeam,
  });
  const { mutate: check } = checking;
  useEffect(() => {
    if (saved) check();
  }, [saved, check]);
  const address = connection && (connection.url ?? [connection.command, ...connection.args].join(" "));
  return (
    <Row
      icon={Plug}
      name={name}
      note={dotted(address && oneLine(address, 120), where(server.workspace))}
      facts={
        <>
          <p role="status">
            {checking.isPending ? (
              "Connecting…"
            ) : !checked_at ? (
              "Not checked yet"
            ) : (
              <>
                {problem ? "Failed its check" : "Passed its check"} <Ago at={checked_at} />
              </>
            )}
          </p>
          <p>
            {users.length
              ? `Used by ${users.map((bot) => bot.name).join(", ")}`
              : "No bot has it. Give it to one on the bot’s page"}
          </p>
        </>
      }
      button={
        may("admin", server.workspace) && (
          <Button
            aria-label={`Check ${name}`}
            aria-disabled={checking.isPending}
            onClick={() => checking.isPending || checking.mutate()}
          >
            Check
          </Button>
        )
      }
      actions={
        may("admin", EVERY)
          ? [
              { label: "Edit", icon: Pencil, onSelect: onEdit },
              { label: "Delete", icon: Trash2, danger: true, divided: true, onSelect: onDelete },
            ]
          : []
      }
    >
      {!checking.isPending && <Problem error={checking.error ?? (problem ? new Error(problem) : null)} />}
      {tools.length > 0 && (
        <details>
          <summary>{plural(tools.length, "tool")}</summary>
          <Terms
            of={tools.map((tool) => [
              <code key="name">{tool.name}</code>,
              withCode(oneLine(tool.description, 300)),
            ])}
          />
        </details>
      )}
    </Row>
  );
}

export function ServersPage() {
  const workspace = useWithin();
  const may = useMay();
  const [edited, edit] = useState<Server | "new" | null>(null);
  const [doomed, doom] = useState<Server | null>(null);
  const [saved, setSaved] = useState<Server | null>(null);
  const list = useQuery({
    queryKey: ["team", "server-list", workspace],
    queryFn: () =>
      allOf((cursor) => api.GET("/api/v1/servers", { params: { query: { workspace, cursor } } })),
  });
  const onSaved = async (server: Server) => {
    await refreshTeam();
    setSaved(server);
    edit(null);
  };
  return (
    <ListPage
      title="MCP servers"
      icon={Plug}
      none="No MCP servers yet"
      about="An MCP server gives bots more tools, such as a tracker’s or a database’s."
      list={list}
      adders={[may("admin", EVERY) && { label: "Add server", onClick: () => edit("new") }]}
      row={(server) => (
        <ServerRow
          key={server.id}
          server={server}
          saved={saved?.id === server.id ? saved : null}
          onEdit={() => edit(server)}
          onDelete={() => doom(server)}
        />
      )}
    >
      <OwnEndpoints />
      {edited && (
        <ServerForm server={edited === "new" ? null : edited} onSaved={onSaved} onClose={() => edit(null)} />
      )}
      {doomed && (
        <Confirm
          title={`Delete ${doomed.name}?`}
          action="Delete server"
          run={() => api.DELETE("/api/v1/servers/{id}", at(doomed)).then(refreshTeam)}
          onClose={() => doom(null)}
        >
          deskhand forgets how to reach it. The server itself is left as it is.
        </Confirm>
      )}
    </ListPage>
  );
}
