import type { Schemas } from "../../api/types";

const OWN_WORDS: Record<string, string> = {
  token_issued: "gave access to",
  token_revoked: "revoked the access of",
  roles_changed: "changed the roles of",
  routine_version_added: "added a version to the routine",
  row_settled: "settled a row of the batch",
  lesson_learnt: "added a lesson",
  lesson_edited: "edited a lesson",
  lesson_deleted: "deleted a lesson",
};

/** What follows the actor, up to the name of what was changed. An event's type ends in its verb. */
export function tellChange({ type, kind, name }: Schemas["ChangeView"]): string {
  const own = OWN_WORDS[type];
  if (own) return kind === "token" && !name ? `${own} someone` : own;
  return `${type.replace(`${kind}_`, "").replaceAll("_", " ")} ${name ? "the" : "a"} ${kind}`;
}
