export function ComputerPage({ id }: { id: string }) {
  return <h1>{id}</h1>;
}
