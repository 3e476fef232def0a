import { useBots, useWorkspaces } from "../../api/team";
import { Choice } from "../../ui/Choice";
import styles from "./HistoryPage.module.css";
import type { Place } from "./useHistory";

const WHOSE = [
  ["", "Everyone's"],
  ["true", "Mine"],
] as const;

type Props = { place: Place; onChange: (to: Partial<Place>) => void };

export function Narrowing({ place, onChange }: Props) {
  const workspaces = useWorkspaces().data ?? [];
  const bots = useBots().data ?? [];
  return (
    <div className={styles.narrowing}>
      <Choice
        label="Asked for by"
        options={WHOSE}
        value={place.mine}
        onChange={(mine) => onChange({ mine })}
      />
      <OneOf kind="workspace" among={workspaces} place={place} onChange={onChange} />
      <OneOf kind="bot" among={bots} place={place} onChange={onChange} />
    </div>
  );
}

function OneOf({
  kind,
  among,
  place,
  onChange,
}: Props & { kind: "workspace" | "bot"; among: { id: string; name: string }[] }) {
  if (among.length < 2 && !place[kind]) return null;
  return (
    <select
      aria-label={`Of the ${kind}`}
      value={place[kind]}
      onChange={({ target }) => onChange({ [kind]: target.value })}
    >
      <option value="">All {kind}s</option>
      {among.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
