import { type ReactNode, useId } from "react";
import { EVERY, type Level } from "../../api/team";
import { usePlaces, useWorkspaceName } from "../kit/places";
import styles from "./RolesField.module.css";

export type Roles = Record<string, Level>;

export const LEVELS = { viewer: "Viewer", operator: "Operator", admin: "Admin" };

type Props = { value: Roles; onChange: (roles: Roles) => void; hint: ReactNode };

export function RolesField({ value, onChange, hint }: Props) {
  const id = useId();
  const name = useWorkspaceName();
  const open = usePlaces("admin", { every: true }).options.map(([workspace]) => workspace);
  const change = (workspace: string, level: string) => {
    const { [workspace]: _, ...others } = value;
    onChange(level ? { ...others, [workspace]: level as Level } : others);
  };
  return (
    <fieldset className={styles.roles} aria-describedby={id}>
      <legend>Roles</legend>
      {[...new Set([...open, ...Object.keys(value)])].map((workspace) => (
        <label key={workspace}>
          <span>{workspace === EVERY ? "All workspaces" : name(workspace)}</span>
          <select value={value[workspace] ?? ""} onChange={({ target }) => change(workspace, target.value)}>
            <option value="">None</option>
            {Object.entries(LEVELS).map(([level, label]) => (
              <option key={level} value={level}>
                {label}
              </option>
            ))}
          </select>
        </label>
      ))}
      <p id={id}>{hint}</p>
    </fieldset>
  );
}
