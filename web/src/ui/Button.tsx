import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import styles from "./Button.module.css";

type Look = "primary" | "plain" | "quiet" | "danger";
type Props = ComponentProps<"button"> & { look?: Look; icon?: LucideIcon };

/** For a link that should look like a button. */
export const buttonClass = (look: Look = "plain") => `${styles.button} ${styles[look]}`;

export function Button({ look, icon: Icon, className = "", children, ...rest }: Props) {
  return (
    <button type="button" className={`${buttonClass(look)} ${className}`} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: Props & { icon: LucideIcon; label: string }) {
  return (
    <Button
      look="quiet"
      aria-label={label}
      title={label}
      className={`${styles.square} ${className}`}
      {...rest}
    />
  );
}
