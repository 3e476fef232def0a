import { CircleCheck, CircleX } from "lucide-react";
import type { Schemas } from "../../api/types";
import { withCode } from "../../ui/States";
import styles from "./SetupPage.module.css";

export function Findings({ findings }: { findings: Schemas["Finding"][] }) {
  return (
    <ul aria-label="Findings" className={styles.findings}>
      {findings.map(({ ok, text }) => {
        const Icon = ok ? CircleCheck : CircleX;
        return (
          <li key={text} data-ok={ok}>
            <Icon role="img" aria-label={ok ? "Passed" : "Failed"} aria-hidden={false} />
            <span>{withCode(text)}</span>
          </li>
        );
      })}
    </ul>
  );
}
