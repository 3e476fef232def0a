import { AppWindow, ChartColumn, Globe } from "lucide-react";
import styles from "./NewTask.module.css";

const EXAMPLES = [
  {
    icon: Globe,
    title: "Research",
    text: "Compare three open-source password managers, and write one page on which suits a small team, with sources.",
  },
  {
    icon: AppWindow,
    title: "Build an app",
    text: "Build a small web app that splits a restaurant bill among friends, and try it in the browser.",
  },
  {
    icon: ChartColumn,
    title: "Work with data",
    text: "Chart what 200 dollars a month grows to over 30 years at 3, 5 and 7 percent, as a PNG and a CSV file.",
  },
];

export function Examples({ onPick }: { onPick: (text: string) => void }) {
  return (
    <ul className={styles.examples} aria-label="Examples">
      {EXAMPLES.map(({ icon: Icon, title, text }) => (
        <li key={title}>
          <button type="button" onClick={() => onPick(text)}>
            <b>
              <Icon aria-hidden />
              {title}
            </b>
            {text}
          </button>
        </li>
      ))}
    </ul>
  );
}
