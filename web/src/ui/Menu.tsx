import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "./Button";
import styles from "./Menu.module.css";

export type MenuItem = {
  label: string;
  onSelect: () => void;
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  /** Draws a line above it. */
  divided?: boolean;
};

type Props = {
  id?: string;
  label: string;
  icon?: LucideIcon;
  items: (MenuItem | false | null | undefined)[];
};

const MARGIN = 8;

function place(menu: HTMLElement, button: HTMLElement) {
  const { top, right, bottom } = button.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight + MARGIN < innerHeight;
  menu.style.top = `${Math.max(fitsBelow ? bottom + 4 : top - menu.offsetHeight - 4, MARGIN)}px`;
  menu.style.left = `${Math.max(Math.min(right, innerWidth - MARGIN) - menu.offsetWidth, MARGIN)}px`;
}

const choicesOf = (menu: HTMLElement) => [...menu.querySelectorAll<HTMLElement>("button:enabled")];

function choiceFor(key: string, choices: HTMLElement[]): HTMLElement | undefined {
  const at = choices.indexOf(document.activeElement as HTMLElement);
  const moved = { ArrowDown: (at + 1) % choices.length, ArrowUp: at - 1, Home: 0, End: -1 }[key];
  if (moved !== undefined) return choices.at(moved);
  if (key.length > 1) return undefined;
  const following = [...choices.slice(at + 1), ...choices];
  return following.find((choice) => choice.textContent.toLowerCase().startsWith(key.toLowerCase()));
}

/** A button that opens a list of actions. Items that are false are left out. */
export function Menu({ id: buttonId, label, icon = Ellipsis, items }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);

  const close = () => {
    menu.current?.hidePopover();
    button.current?.focus();
  };
  useLayoutEffect(() => {
    if (!isOpen || !menu.current || !button.current) return;
    place(menu.current, button.current);
    choicesOf(menu.current)[0]?.focus();
  }, [isOpen]);
  useEffect(() => {
    if (!isOpen) return;
    const follow = () => menu.current && button.current && place(menu.current, button.current);
    addEventListener("resize", follow);
    addEventListener("scroll", follow, true);
    return () => {
      removeEventListener("resize", follow);
      removeEventListener("scroll", follow, true);
    };
  }, [isOpen]);

  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    if (event.key === "Tab") return close();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const choice = choiceFor(event.key, choicesOf(event.currentTarget));
    if (choice) event.preventDefault();
    choice?.focus();
  };

  return (
    <>
      <IconButton
        ref={button}
        id={buttonId}
        icon={icon}
        label={label}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        popoverTarget={id}
      />
      <div
        ref={menu}
        id={id}
        popover="auto"
        role="menu"
        aria-label={label}
        className={styles.menu}
        data-placed={isOpen}
        onToggle={(event) => setOpen(event.newState === "open")}
        onKeyDown={onKeyDown}
      >
        {isOpen && items.map((item) => item && <Item key={item.label} item={item} close={close} />)}
      </div>
    </>
  );
}

function Item({ item, close }: { item: MenuItem; close: () => void }) {
  const { label, icon: Icon, checked } = item;
  const role =
    checked === undefined ? { role: "menuitem" } : { role: "menuitemradio", "aria-checked": checked };
  const choose = () => {
    close();
    item.onSelect();
  };
  return (
    <>
      {item.divided && <hr />}
      <button
        type="button"
        {...role}
        tabIndex={-1}
        disabled={item.disabled}
        data-danger={item.danger}
        onClick={choose}
        onPointerMove={(event) => event.currentTarget.focus()}
      >
        {Icon && <Icon aria-hidden />}
        <span>{label}</span>
        {checked && <Check aria-hidden />}
      </button>
    </>
  );
}
