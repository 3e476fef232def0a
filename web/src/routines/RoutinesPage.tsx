import { Repeat, Upload } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../api/http";
import { useMay } from "../api/team";
import { encoded } from "../chat/compose/attachments";
import { FormDialog } from "../manage/kit/FormDialog";
import { ListPage } from "../manage/kit/ListPage";
import { usePlaces, useWhere, useWithin } from "../manage/kit/places";
import { dotted, Row } from "../manage/kit/Row";
import { useForm } from "../manage/kit/useForm";
import { oneLine } from "../text/calls";
import { plural } from "../text/format";
import { FileField, SelectField, TextField } from "../ui/Form";
import { BatchList } from "./BatchList";
import { refreshRoutines, useRoutines } from "./queries";

function ImportForm({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const places = usePlaces("operator");
  const form = useForm(
    { name: "", workspace: places.usual, file: null as File | null },
    async ({ file, ...rest }) =>
      body(api.POST("/api/v1/routines", { body: { ...rest, file: file && (await encoded(file)) } })),
    ({ id }) => refreshRoutines().then(() => navigate(`/routines/${id}`)),
  );
  return (
    <FormDialog title="Import a routine" action="Import" form={form} onClose={onClose}>
      <FileField
        label="File"
        required
        accept=".yaml,.yml"
        {...form.field("file", "Read it first: a routine can run commands and use this workspace’s secrets.")}
        onChange={(file) =>
          form.set({ file, name: form.values.name || file?.name.replace(/\.ya?ml$/, "") || "" })
        }
      />
      <TextField label="Name" required {...form.field("name")} />
      {places.options.length > 1 && (
        <SelectField label="Workspace" options={places.options} {...form.field("workspace")} />
      )}
    </FormDialog>
  );
}

export function RoutinesPage() {
  const [workspace, where] = [useWithin(), useWhere()];
  const [imports, setImports] = useState(false);
  return (
    <ListPage
      title="Routines"
      icon={Repeat}
      none="No routines yet"
      about="A routine does a finished task again, with other values and no model. Open a completed task and save it as one."
      list={useRoutines(workspace)}
      adders={[useMay()("operator") && { label: "Import", icon: Upload, onClick: () => setImports(true) }]}
      row={(routine) => (
        <Row
          key={routine.id}
          icon={Repeat}
          name={routine.name}
          href={`/routines/${routine.id}`}
          note={dotted(oneLine(routine.description, 120), where(routine.workspace))}
          facts={
            <>
              <p>{routine.params.map(({ name }) => name).join(", ") || "No parameters"}</p>
              <p>
                {dotted(
                  `Version ${routine.version}`,
                  plural(routine.steps, "step"),
                  routine.verifies && "asks the application",
                )}
              </p>
            </>
          }
        />
      )}
    >
      <BatchList workspace={workspace} />
      {imports && <ImportForm onClose={() => setImports(false)} />}
    </ListPage>
  );
}
