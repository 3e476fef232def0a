import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Menu, type MenuItem } from "../../ui/Menu";
import styles from "./kit.module.css";

type Props = {
  icon: LucideIcon;
  name: string;
  /** The line under its name. */
  note?: ReactNode;
  /** The second column, as paragraphs. */
  facts: ReactNode;
  button?: ReactNode;
  actions?: (MenuItem | false)[];
  /** Below all of that, such as a problem. */
  children?: ReactNode;
};

export function Row({ icon: Icon, name, note, facts, button, actions = [], children }: Props) {
  return (
    <li className={styles.row}>
      <Icon aria-hidden />
      <div className={styles.what}>
        <h2>{name}</h2>
        {note && <p>{note}</p>}
      </div>
      <div className={styles.facts}>{facts}</div>
      <div className={styles.actions}>
        {button}
        {actions.some(Boolean) && <Menu label={`Actions for ${name}`} items={actions} />}
      </div>
      <div className={styles.below}>{children}</div>
    </li>
  );
}

export const dotted = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" · ");
