import type { EventOf } from "../api/types";

export const MARKS: Record<EventOf<"step_played">["mark"], string> = {
  seen: "seen on screen only",
  verified: "verified",
  repaired: "repaired by the model",
  by_person: "done by a person",
  skipped: "left out",
  missed: "could not be read",
};

export const RECOURSES: Record<EventOf<"play_stumbled">["then"], string> = {
  again: "The step comes again",
  start_over: "Starts over on a new desktop",
  verify: "Asks the application whether it arrived",
  model: "The step goes to the model",
  person: "The step needs a person",
  doubt: "It may have been submitted",
  stop: "The routine stops",
};
