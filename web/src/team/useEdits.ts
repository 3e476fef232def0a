import { useStored } from "../ui/useStored";

export type Editing<Values> = { values: Values; edit: (change: Partial<Values>) => void };

/** Only what the person changed is kept and sent, so what others change meanwhile stands. It outlasts a reload. */
export function useEdits<Values extends object>(name: string, saved: Values) {
  const [kept, keep] = useStored<Partial<Values>>(`edits.${name}`, {});
  const unsaved = (all: Partial<Values>) =>
    Object.fromEntries(
      Object.entries(all).filter(
        ([key, value]) => JSON.stringify(value) !== JSON.stringify(saved[key as keyof Values]),
      ),
    ) as Partial<Values>;
  const edits = unsaved(kept);
  return {
    values: { ...saved, ...edits },
    edits,
    isChanged: Object.keys(edits).length > 0,
    edit: (change: Partial<Values>) => keep(unsaved({ ...edits, ...change })),
    discard: () => keep({}),
  };
}

export const toggled = (list: string[], item: string, isIn: boolean) => [
  ...list.filter((each) => each !== item),
  ...(isIn ? [item] : []),
];
