import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/http";
import { queries } from "../../api/queries";
import type { Computer } from "../../api/useComputers";
import { withTaskNames } from "../../team/refusals";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Problem } from "../../ui/States";
import styles from "./ComputersPage.module.css";

export function DeleteComputer({ computer, onClose }: { computer: Computer; onClose: () => void }) {
  const deleting = useMutation({
    mutationFn: () => api.DELETE("/api/v1/computers/{id}", { params: { path: { id: computer.id } } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["computers"] }).then(onClose),
  });
  return (
    <Dialog title={`Delete ${computer.name}?`} onClose={onClose}>
      <div className={styles.form}>
        <p>
          {computer.kind === "attached"
            ? "Tasks can then no longer use this screen. Nothing on its machine is deleted."
            : "Its files and its browser's logins are deleted with it. This cannot be undone."}
        </p>
        <Problem error={deleting.error && withTaskNames(deleting.error)} />
      </div>
      <DialogActions>
        <Button onClick={onClose}>Keep it</Button>
        <Button look="danger" onClick={() => deleting.isPending || deleting.mutate()}>
          Delete
        </Button>
      </DialogActions>
    </Dialog>
  );
}
