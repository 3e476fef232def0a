import type { LucideIcon } from "lucide-react";
import type { KeyboardEvent } from "react";
import styles from "./TabBar.module.css";

export type Tab<Name> = { name: Name; icon?: LucideIcon };
type Props<Name> = {
  label: string;
  tabs: readonly Tab<Name>[];
  chosen: Name;
  onChoose: (name: Name) => void;
};

export function TabBar<Name extends string>({ label, tabs, chosen, onChoose }: Props<Name>) {
  const move = (event: KeyboardEvent, from: number) => {
    const to = { ArrowLeft: from - 1, ArrowRight: (from + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const button = [...(event.currentTarget.parentElement?.children ?? [])].at(to) as HTMLElement;
    button.focus();
    button.click();
  };
  return (
    <div role="tablist" aria-label={label} className={styles.tabs}>
      {tabs.map(({ name, icon: Icon }, index) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => onChoose(name)}
          onKeyDown={(event) => move(event, index)}
        >
          {Icon && <Icon aria-hidden />}
          {name}
        </button>
      ))}
    </div>
  );
}
