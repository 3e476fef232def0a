import { Section } from "../../ui/Section";
export function OwnEndpoints() {
  return <Section title="x">x</Section>;
}
