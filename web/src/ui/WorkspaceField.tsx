import type { Workspace } from "../api/team";
import { SelectField } from "./Form";

type Props = { among: Workspace[]; value: string; onChange: (id: string) => void; hint?: string };

/** Absent when there is nothing to choose between. */
export function WorkspaceField({ among, ...rest }: Props) {
  if (among.length < 2) return null;
  return <SelectField label="Workspace" options={among.map(({ id, name }) => [id, name])} {...rest} />;
}
