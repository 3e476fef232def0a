import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { api } from "../../api/http";
import { queries } from "../../api/queries";
import { EVERY, useMay, useOpenWorkspaces } from "../../api/team";
import { Button } from "../../ui/Button";
import { Choice } from "../../ui/Choice";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { Problem } from "../../ui/States";
import { WorkspaceField } from "../../ui/WorkspaceField";
import styles from "./ComputersPage.module.css";
import { useMachines } from "./useMachines";

const KINDS = [
  ["persistent", "A sandbox"],
  ["attached", "A machine's own screen"],
] as const;
const ABOUT = {
  persistent: "It keeps its files and its browser's logins from one task to the next.",
  attached: "Tasks that name it work that machine's real keyboard and pointer, outside any sandbox.",
};

export function NewComputer({ within, onClose }: { within?: string; onClose: () => void }) {
  const { data: all = [] } = useMachines();
  const machines = useMay()("admin", EVERY) ? all : []; // Nobody else may choose a machine, or take its screen.
  const open = useOpenWorkspaces("admin");
  const [wanted, setWanted] = useState(within);
  const workspace = (open.find(({ id }) => id === wanted) ?? open[0])?.id;
  const [name, setName] = useState("");
  const [kind, setKind] = useState<keyof typeof ABOUT>("persistent");
  const [chosen, setChosen] = useState("");
  const able = machines.filter((each) =>
    kind === "attached" ? each.has_screen : each.desktops && !each.drained,
  );
  const machine = able.find(({ id }) => id === chosen)?.id;
  const creating = useMutation({
    mutationFn: () => api.POST("/api/v1/computers", { body: { name, kind, machine, workspace } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["computers"] }).then(onClose),
  });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!creating.isPending) creating.mutate();
  };
  return (
    <Dialog title="New computer" onClose={onClose}>
      <form onSubmit={submit}>
        <div className={styles.form}>
          <Field label="Name" hint={ABOUT[kind]}>
            {(ties) => (
              <input
                {...ties}
                required
                autoComplete="off"
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
            )}
          </Field>
          <WorkspaceField
            among={open}
            value={workspace ?? ""}
            onChange={setWanted}
            hint="Only its tasks can use the computer."
          />
          {machines.some((each) => each.has_screen) && (
            <Choice label="Kind" options={KINDS} value={kind} onChange={setKind} />
          )}
          {able.length > 1 && (
            <Field label="Machine">
              {(ties) => (
                <select {...ties} value={machine ?? ""} onChange={(event) => setChosen(event.target.value)}>
                  <option value="">Any that fits</option>
                  {able.map(({ id, host }) => (
                    <option key={id} value={id}>
                      {host} ({id})
                    </option>
                  ))}
                </select>
              )}
            </Field>
          )}
          <Problem error={creating.error && new Error(creating.error.message.replace(/^name: use/, "Use"))} />
        </div>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary">
            Create
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
