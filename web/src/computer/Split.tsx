import type { ReactNode } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { useStored } from "../ui/useStored";
import styles from "./Split.module.css";

type Props = {
  /** Its size is remembered under this name. */
  name: string;
  label: string;
  orientation: "horizontal" | "vertical";
  firstPercent: number;
  first: ReactNode;
  second: ReactNode;
  /** Shows one side alone, and keeps the other as it was. */
  only?: "first" | "second";
};

/** Two panels that a person can resize. The first stays mounted while the second comes and goes. */
export function Split({ name, label, orientation, firstPercent, first, second, only }: Props) {
  const [percent, setPercent] = useStored(`split.${name}`, firstPercent);
  const [firstId, secondId] = [`${name}-first`, `${name}-second`];
  return (
    <Group
      orientation={orientation}
      className={styles.split}
      data-stacked={only !== undefined}
      disabled={only !== undefined}
      onLayoutChanged={(layout, { isUserInteraction }) => {
        if (isUserInteraction) setPercent(layout[firstId] ?? percent);
      }}
      defaultLayout={second ? { [firstId]: percent, [secondId]: 100 - percent } : undefined}
    >
      <Panel id={firstId} minSize="25%" className={styles.panel} inert={only === "second"}>
        {first}
      </Panel>
      {second && !only && <Separator aria-label={label} className={styles.separator} />}
      {second && (
        <Panel id={secondId} minSize="15%" className={styles.panel} inert={only === "first"}>
          {second}
        </Panel>
      )}
    </Group>
  );
}
