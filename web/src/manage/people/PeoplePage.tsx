import { useMutation, useQuery } from "@tanstack/react-query";
import { Ban, KeySquare, Link2, User, UserPlus, Users } from "lucide-react";
import { useState } from "react";
import { api, body } from "../../api/http";
import { allOf, refreshTeam, useMay } from "../../api/team";
import { useViewer } from "../../api/useViewer";
import { Confirm } from "../../chat/header/Confirm";
import { actorWithin } from "../../text/actors";
import { Ago } from "../../ui/Ago";
import { Button } from "../../ui/Button";
import { Problem } from "../../ui/States";
import { AdminsOnly } from "../kit/AdminsOnly";
import { ListPage } from "../kit/ListPage";
import { useWithin, useWorkspaceName } from "../kit/places";
import { dotted, Row } from "../kit/Row";
import { ChangeRoles, type Holder, type Issued, NewHolder, ShownOnce } from "./dialogs";
import { LEVELS } from "./RolesField";

type RowProps = {
  holder: Holder;
  onIssued: (issued: Issued) => void;
  onEdit: () => void;
  onRevoke: () => void;
};

function HolderRow({ holder, onIssued, onEdit, onRevoke }: RowProps) {
  const { name, invited, roles } = holder;
  const [viewer, workspaceName] = [useViewer(), useWorkspaceName()];
  const inviting = useMutation({
    mutationFn: () => body(api.POST("/api/v1/invitations", { body: { name } })),
    onSuccess: onIssued,
  });
  const held = Object.entries(roles).map(
    ([workspace, level]) => `${LEVELS[level]} of ${workspaceName(workspace)}`,
  );
  return (
    <Row
      icon={invited ? User : KeySquare}
      name={name}
      note={dotted(invited ? "A person, who signs in by link" : "A token", holder.actor === viewer && "You")}
      facts={
        <>
          <p>{dotted(...held) || "No roles"}</p>
          <p>
            Added <Ago at={holder.created_at} /> by {actorWithin(holder.created_by, viewer)}
          </p>
        </>
      }
      button={
        <Button aria-label={`Roles of ${name}`} onClick={onEdit}>
          Roles
        </Button>
      }
      actions={[
        { label: "New sign-in link", icon: Link2, onSelect: () => inviting.mutate() },
        { label: "Revoke", icon: Ban, danger: true, divided: true, onSelect: onRevoke },
      ]}
    >
      <Problem error={inviting.error} />
    </Row>
  );
}

function People() {
  const workspace = useWithin();
  const [adds, add] = useState<"person" | "token" | null>(null);
  const [issued, setIssued] = useState<Issued | null>(null);
  const [edited, edit] = useState<Holder | null>(null);
  const [doomed, doom] = useState<Holder | null>(null);
  const list = useQuery({
    queryKey: ["team", "token-list", workspace],
    queryFn: () => allOf((cursor) => api.GET("/api/v1/tokens", { params: { query: { workspace, cursor } } })),
  });
  const show = (fresh: Issued) => {
    add(null);
    setIssued(fresh);
  };
  return (
    <ListPage
      title="People"
      icon={Users}
      none="Only the owner has access"
      about="Invite a person with a sign-in link, or make a token for a program. Each sees only the workspaces in which it has a role."
      list={list}
      adders={[
        { label: "Invite", icon: UserPlus, onClick: () => add("person") },
        { label: "New token", onClick: () => add("token") },
      ]}
      row={(holder) => (
        <HolderRow
          key={holder.id}
          holder={holder}
          onIssued={show}
          onEdit={() => edit(holder)}
          onRevoke={() => doom(holder)}
        />
      )}
    >
      {adds && <NewHolder isPerson={adds === "person"} onIssued={show} onClose={() => add(null)} />}
      {issued && <ShownOnce issued={issued} onClose={() => setIssued(null)} />}
      {edited && <ChangeRoles holder={edited} onClose={() => edit(null)} />}
      {doomed && (
        <Confirm
          title={`Revoke ${doomed.name}?`}
          action="Revoke"
          run={() =>
            api.DELETE("/api/v1/tokens/{id}", { params: { path: { id: doomed.id } } }).then(refreshTeam)
          }
          onClose={() => doom(null)}
        >
          Its access ends at once, with its links and open pages. This cannot be undone.
        </Confirm>
      )}
    </ListPage>
  );
}

export const PeoplePage = () => (useMay()("admin") ? <People /> : <AdminsOnly title="People" />);
