import { dotted } from "../manage/kit/Row";
import { Section } from "../ui/Section";
import { withCode } from "../ui/States";
import type { Script } from "./queries";
import styles from "./routines.module.css";

const PARTS = [
  ["setup", "Set-up", "Once on each new desktop."],
  ["between", "Between rows", "Instead of set-up, on a desktop that has just done a row."],
  ["steps", "Steps", "For each run or row."],
] as const;

/** Shows each place for a value as such. */
export const withHoles = (text: string) =>
  text
    .split(/\{\{([^{}|]+)[^{}]*\}\}/)
    .map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));

export function Remarks({ script }: { script: Script }) {
  if (script.remarks.length === 0) return null;
  return (
    <ul className={styles.remarks} aria-label="Remarks">
      {script.remarks.map((remark) => (
        <li key={remark}>{withCode(remark)}</li>
      ))}
    </ul>
  );
}

export function Steps({ script, pictureUrl }: { script: Script; pictureUrl: (name: string) => string }) {
  return (
    <>
      {PARTS.map(([part, title, about]) => {
        const steps = script.steps.filter((step) => step.part === part);
        if (steps.length === 0) return null;
        return (
          <Section key={part} title={title} about={about}>
            <ol className={styles.steps}>
              {steps.map((step, index) => (
                <li key={index}>
                  <div>
                    <p className={styles.goal}>{withHoles(step.goal)}</p>
                    {step.guard.length > 0 && <p>Waits until {withHoles(step.guard.join("; "))}.</p>}
                    <p>Check: {withHoles(step.check)}</p>
                    <p className={styles.flags}>
                      {dotted(
                        step.commits && "It changes something, so it is never repeated blindly",
                        step.optional && "Only if it shows",
                        step.approval && `Needs approval: ${step.approval}`,
                      )}
                    </p>
                  </div>
                  {step.picture && (
                    <img src={pictureUrl(step.picture)} alt="Its place on the screen" loading="lazy" />
                  )}
                </li>
              ))}
            </ol>
          </Section>
        );
      })}
      <Section title="Verify">
        {script.verify ? (
          <pre className={styles.command}>{withHoles(script.verify)}</pre>
        ) : (
          <p>It has no command that asks the application, so a run is only seen on the screen.</p>
        )}
      </Section>
    </>
  );
}
