import { useMutation } from "@tanstack/react-query";
import { Archive, ArchiveRestore, SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../../api/http";
import { DEFAULT, refreshTeam, useMay, type Workspace } from "../../api/team";
import { Confirm } from "../../chat/header/Confirm";
import { Button, buttonClass } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Menu } from "../../ui/Menu";
import { Problem } from "../../ui/States";
import { namingTasks } from "../refusals";

export function WorkspaceControls({ workspace: { id, name, archived } }: { workspace: Workspace }) {
  const [, go] = useLocation();
  const may = useMay();
  const [asked, setAsked] = useState<"archive" | "delete" | null>(null);
  const params = { path: { id } };
  const onClose = () => setAsked(null);

  const archive = () =>
    api.POST("/api/v1/workspaces/{id}/archive", { params }).then(refreshTeam, namingTasks);
  const restoring = useMutation({
    mutationFn: () => api.POST("/api/v1/workspaces/{id}/restore", { params }).then(refreshTeam),
  });
  const remove = async () => {
    await api.DELETE("/api/v1/workspaces/{id}", { params }).catch(namingTasks);
    go("/", { replace: true });
    await refreshTeam();
  };
  return (
    <>
      {!archived && may("operator", id) && (
        <Link href={`/?workspace=${id}`} className={buttonClass()}>
          <SquarePen aria-hidden /> New task here
        </Link>
      )}
      {archived && may("admin", id) && (
        <Button icon={ArchiveRestore} onClick={() => restoring.mutate()}>
          Restore
        </Button>
      )}
      {id !== DEFAULT && may("admin", id) && (
        <Menu
          label="Archive or delete"
          items={[
            !archived && { label: "Archive", icon: Archive, onSelect: () => setAsked("archive") },
            { label: "Delete", icon: Trash2, danger: true, onSelect: () => setAsked("delete") },
          ]}
        />
      )}
      {asked === "archive" && (
        <Confirm title={`Archive ${name}?`} action="Archive" run={archive} onClose={onClose}>
          It takes no new work, and all in it stays readable. You can restore it later.
        </Confirm>
      )}
      {asked === "delete" && (
        <Confirm title={`Delete ${name}?`} action="Delete" run={remove} onClose={onClose}>
          Its context and its lessons go with it, for good. It must hold nothing else.
        </Confirm>
      )}
      {restoring.error && (
        <Dialog title="It is still archived" onClose={restoring.reset}>
          <Problem error={restoring.error} onRetry={() => restoring.mutate()} />
        </Dialog>
      )}
    </>
  );
}
