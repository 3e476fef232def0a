import { useMutation } from "@tanstack/react-query";
import { Server } from "lucide-react";
import { api } from "../../api/http";
import { queries } from "../../api/queries";
import { EVERY, useMay } from "../../api/team";
import { plural } from "../../text/format";
import { Button } from "../../ui/Button";
import { Meter } from "../../ui/Meter";
import { Problem } from "../../ui/States";
import styles from "./ComputersPage.module.css";
import type { Machine } from "./useMachines";

function stateOf({ drained, problem, in_use, desktops }: Machine): [state: string, label: string] {
  if (problem) return ["offline", "Has a problem"];
  if (drained) return ["idle", in_use ? "Draining" : "Drained"];
  return desktops && in_use >= desktops ? ["in_use", "Full"] : ["ready", "Ready"];
}

export function MachineRow({ machine }: { machine: Machine }) {
  const { id, host, labels, desktops, in_use: inUse, drained, problem } = machine;
  const [state, label] = stateOf(machine);
  const draining = useMutation({
    mutationFn: () =>
      api.POST(`/api/v1/machines/{id}/${drained ? "undrain" : "drain"}`, { params: { path: { id } } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["machines"] }),
  });
  const mayDrain = useMay()("admin", EVERY);
  const error = draining.error ?? (problem ? new Error(problem) : null);
  return (
    <li className={styles.row}>
      <Server aria-hidden />
      <div className={styles.what}>
        <h3 title={host}>{host}</h3>
        <p>{id}</p>
      </div>
      <div className={styles.how}>
        <p className={styles.state} data-state={state}>
          {label}
        </p>
        {labels.length > 0 && <p title={labels.join(", ")}>Labels: {labels.join(", ")}</p>}
      </div>
      <div className={styles.figures}>
        <p>{desktops ? `${inUse} of ${plural(desktops, "desktop")}` : "No desktops"}</p>
        {desktops > 0 && <Meter value={inUse} max={desktops} />}
      </div>
      <div className={styles.actions}>
        {mayDrain && (
          <Button
            title={drained ? "Give it work again" : "Let it finish what it has, and give it nothing new"}
            onClick={() => draining.isPending || draining.mutate()}
          >
            {drained ? "Undrain" : "Drain"}
          </Button>
        )}
      </div>
      <Problem error={error} />
    </li>
  );
}
