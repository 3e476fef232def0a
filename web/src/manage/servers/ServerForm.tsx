import { api, body } from "../../api/http";
import type { Schemas } from "../../api/types";
import { Choice } from "../../ui/Choice";
import { Fields, LongTextField, SelectField, TextField } from "../../ui/Form";
import { FormDialog } from "../kit/FormDialog";
import { linesOf, pairLines, pairsOf } from "../kit/lines";
import { usePlaces } from "../kit/places";
import { useForm } from "../kit/useForm";

export type Server = Schemas["ServerView"];

const TRANSPORTS = [
  ["http", "An address to reach"],
  ["stdio", "A program to start"],
] as const;
const CODE = { spellCheck: false, autoCapitalize: "none" };

const valuesOf = (server: Server | null, workspace: string) => ({
  name: server?.name ?? "",
  workspace,
  transport: server?.transport ?? "http",
  url: server?.connection?.url ?? "",
  headers: pairLines(server?.connection?.headers ?? {}, ": "),
  command: server?.connection?.command ?? "",
  args: server?.connection?.args.join("\n") ?? "",
  env: pairLines(server?.connection?.env ?? {}, "="),
  cwd: server?.connection?.cwd ?? "",
  timeout_s: `${server?.timeout_s ?? 60}`,
});

async function save(server: Server | null, values: ReturnType<typeof valuesOf>) {
  const { name, workspace, url, command, cwd } = values;
  const connection =
    values.transport === "http"
      ? { url, headers: pairsOf("headers", values.headers, ": ") }
      : { command, cwd, args: linesOf(values.args), env: pairsOf("env", values.env, "=") };
  const change = { ...connection, timeout_s: Number(values.timeout_s) };
  return server
    ? body(api.PATCH("/api/v1/servers/{id}", { params: { path: { id: server.id } }, body: change }))
    : body(api.POST("/api/v1/servers", { body: { ...change, name, workspace } }));
}

type Props = { server: Server | null; onSaved: (server: Server) => unknown; onClose: () => void };

export function ServerForm({ server, onSaved, onClose }: Props) {
  const places = usePlaces("admin", { every: true });
  const form = useForm(valuesOf(server, places.usual), (values) => save(server, values), onSaved);
  const { field, values } = form;
  return (
    <FormDialog
      title={server ? `Edit ${server.name}` : "Add an MCP server"}
      action={server ? "Save" : "Add"}
      form={form}
      onClose={onClose}
    >
      {!server && (
        <Fields row>
          <TextField
            label="Name"
            required
            {...CODE}
            {...field("name", `Its tools are ${values.name.trim() || "NAME"}__TOOL.`)}
          />
          <SelectField label="Workspace" options={places.options} {...field("workspace")} />
        </Fields>
      )}
      <Choice
        label="Kind"
        options={TRANSPORTS}
        value={values.transport}
        onChange={(transport) => form.set({ transport })}
      />
      {values.transport === "http" ? (
        <>
          <TextField
            label="Address"
            required
            placeholder="https://tools.example.com/mcp"
            {...CODE}
            {...field("url", "It must speak streamable HTTP.")}
          />
          <LongTextField
            label="Headers"
            placeholder="Authorization: Bearer {{secret:NAME}}"
            {...CODE}
            {...field("headers", "One on each line. Write a credential as {{secret:NAME}}.")}
          />
        </>
      ) : (
        <>
          <TextField
            label="Program"
            required
            {...CODE}
            {...field("command", "It runs on the executor’s host, outside any sandbox.")}
          />
          <LongTextField
            label="Arguments"
            {...CODE}
            {...field("args", "One on each line, with no quotes.")}
          />
          <LongTextField
            label="Variables"
            placeholder="API_TOKEN={{secret:NAME}}"
            {...CODE}
            {...field("env", "One on each line. Write a credential as {{secret:NAME}}.")}
          />
          <TextField label="Folder" placeholder="Optional" {...CODE} {...field("cwd")} />
        </>
      )}
      <TextField
        label="Seconds that a call may take"
        type="number"
        required
        min={0}
        step="any"
        {...field("timeout_s")}
      />
    </FormDialog>
  );
}
