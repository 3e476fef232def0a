import type { LucideIcon } from "lucide-react";
import styles from "./Options.module.css";

type Props = {
  label: string;
  icon: LucideIcon;
  value: string;
  isSet: boolean;
  choices: [value: string, label: string][];
  onChange: (value: string) => void;
};

export function Chip({ label, icon: Icon, value, isSet, choices, onChange }: Props) {
  return (
    <div className={`${styles.chip} ${styles.choice}`} data-set={isSet}>
      <Icon aria-hidden />
      <span aria-hidden>{choices.find(([each]) => each === value)?.[1] ?? value}</span>
      <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
        {!choices.some(([each]) => each === value) && <option>{value}</option>}
        {choices.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}
