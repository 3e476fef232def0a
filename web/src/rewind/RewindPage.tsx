export function RewindPage({ id, version }: { id: string; version: string | number }) {
  return <h1>{`${id} ${version}`}</h1>;
}
