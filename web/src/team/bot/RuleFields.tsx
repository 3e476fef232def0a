import { Plus, Trash2 } from "lucide-react";
import { useId } from "react";
import type { Schemas } from "../../api/types";
import { Button, IconButton } from "../../ui/Button";
import { Fields, TextField } from "../../ui/Form";
import { Rows, Section } from "../../ui/Section";
import styles from "../pages.module.css";
import { useServers, useTools } from "./useTools";
import type { BotEditing } from "./values";

const EXACT = { spellCheck: false, autoCapitalize: "none" };

export function RuleFields({ values: { rules, servers }, edit }: BotEditing) {
  const list = useId();
  const outside = useServers().data?.flatMap(({ id, tools }) => (servers.includes(id) ? tools : []));
  const tools = [...(useTools().data ?? []), ...(outside ?? [])];
  const add = () => edit({ rules: [...rules, { tool: "", pattern: "", reason: "" }] });
  return (
    <Section
      title="Approval rules"
      about="A call waits for a person if its input matches the regular expression, or if there is none."
      action={
        <Button icon={Plus} onClick={add}>
          Add rule
        </Button>
      }
    >
      <Rows label="Approval rules" none="It has none of its own.">
        {rules.map((rule, index) => {
          const change = (part: Partial<Schemas["Rule"]>) =>
            edit({ rules: rules.with(index, { ...rule, ...part }) });
          return (
            <li key={index} className={styles.rule}>
              <Fields row>
                <TextField
                  label="Tool"
                  required
                  list={list}
                  {...EXACT}
                  value={rule.tool}
                  onChange={(tool) => change({ tool })}
                />
                <TextField
                  label="Input matches"
                  {...EXACT}
                  value={rule.pattern}
                  onChange={(pattern) => change({ pattern })}
                />
                <TextField
                  label="Reason to show"
                  value={rule.reason}
                  onChange={(reason) => change({ reason })}
                />
              </Fields>
              <IconButton
                icon={Trash2}
                label={`Remove rule ${index + 1}`}
                onClick={() => edit({ rules: rules.toSpliced(index, 1) })}
              />
            </li>
          );
        })}
      </Rows>
      <datalist id={list}>
        {tools.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </Section>
  );
}
