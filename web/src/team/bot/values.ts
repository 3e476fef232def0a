import type { Bot } from "../../api/team";
import type { Editing } from "../useEdits";

export const blankBot = (workspace: string) => ({
  name: "",
  workspace,
  description: "",
  prompt: "",
  models: {} as Bot["models"],
  tools: ["*"],
  rules: [] as Bot["rules"],
  computers: [] as string[],
  throwaway: true,
  servers: [] as string[],
  coordinator: false,
});

export type BotValues = ReturnType<typeof blankBot>;
export type BotEditing = Editing<BotValues>;
