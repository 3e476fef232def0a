/** How an event's actor is named at the start of a sentence. Null for deskhand's own processes. */
export function nameOfActor(actor: string, viewer: string): string | null {
  if (actor === viewer) return "You";
  if (actor === "owner") return "The owner";
  if (actor.startsWith("token:")) return actor.slice("token:".length);
  if (actor.startsWith("schedule:")) return "A schedule";
  return actor.startsWith("task:") ? "A coordinator" : null;
}

/** The same, for the middle of a sentence. */
export function actorWithin(actor: string, viewer: string): string {
  const name = nameOfActor(actor, viewer) ?? "deskhand";
  return actor !== viewer && actor.startsWith("token:") ? name : name.toLowerCase();
}
