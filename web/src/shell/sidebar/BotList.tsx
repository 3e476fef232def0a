import { SquarePen } from "lucide-react";
import { Link, useLocation } from "wouter";
import { type Bot, useMay } from "../../api/team";
import { BotIcon, BotState } from "../../team/BotState";
import { Movable } from "./Movable";
import type { Item } from "./moving";
import styles from "./Sidebar.module.css";

const itemOf = ({ id, name, workspace, position }: Bot): Item => ({
  kind: "bot",
  id,
  name,
  workspace,
  position,
  list: "Bots",
});

export function BotList({ bots }: { bots: Bot[] }) {
  const [path, go] = useLocation();
  const may = useMay();
  if (!bots.length) return null;
  const among = bots.map(itemOf);
  return (
    <ul aria-label="Bots">
      {bots.map((bot) => (
        <Movable
          key={bot.id}
          item={itemOf(bot)}
          among={among}
          actions={[
            may("operator", bot.workspace) && {
              label: "New task",
              icon: SquarePen,
              onSelect: () => go(`/?bot=${bot.id}`),
            },
          ]}
        >
          <Link
            href={`/bots/${bot.id}`}
            className={styles.row}
            draggable={false}
            aria-current={path === `/bots/${bot.id}` ? "page" : undefined}
            title={bot.description || bot.name}
          >
            <BotIcon bot={bot} />
            <span className={styles.name}>{bot.name}</span> <BotState bot={bot} />
          </Link>
        </Movable>
      ))}
    </ul>
  );
}
