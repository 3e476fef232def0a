export function NewTask() {
  return <h1>New task</h1>;
}
