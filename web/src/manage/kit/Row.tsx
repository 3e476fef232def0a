import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Menu, type MenuItem } from "../../ui/Menu";
import styles from "./kit.module.css";

type Props = {
  icon: LucideIcon;
  name: string;
  /** Where its name leads. */
  href?: string;
  /** The line under its name. */
  note?: ReactNode;
  /** The second column, as paragraphs. */
  facts: ReactNode;
  button?: ReactNode;
  actions?: (MenuItem | false)[];
  /** Below all of that, such as a problem. */
  children?: ReactNode;
};

export function Row({ icon: Icon, name, href, note, facts, button, actions = [], children }: Props) {
  return (
    <li className={styles.row}>
      <Icon aria-hidden />
      <div className={styles.what}>
        <h2>{href ? <Link href={href}>{name}</Link> : name}</h2>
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
