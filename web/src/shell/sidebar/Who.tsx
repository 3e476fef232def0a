import { UserRound } from "lucide-react";
import { EVERY, useMe, useWorkspaces } from "../../api/team";
import styles from "./Sidebar.module.css";

export function Who() {
  const { data: me } = useMe();
  const workspaces = useWorkspaces().data;
  if (!me) return null;
  const placeOf = (id: string) =>
    id === EVERY ? "all workspaces" : (workspaces?.find((each) => each.id === id)?.name ?? id);
  const roles =
    Object.entries(me.roles)
      .map(([id, role]) => `${role} of ${placeOf(id)}`)
      .join(", ") || "no role";
  return (
    <p className={styles.who} title={`${me.name}: ${roles}`}>
      <UserRound aria-hidden />
      <span>
        <span className="visually-hidden">Signed in as </span>
        <b>{me.name}</b> {me.actor !== "owner" && roles}
      </span>
    </p>
  );
}
