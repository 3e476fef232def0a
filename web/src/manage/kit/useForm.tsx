import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { withCode } from "../../ui/States";
import styles from "./kit.module.css";

/** The gateway starts a refusal with the field at fault, as in `sites[0]: …`. */
export function faultOf(error: Error | null) {
  const [, field, why] = /^(\w+)(?:[.[]\S*)?: (.+)$/s.exec(error?.message ?? "") ?? [];
  return field && why ? { field, why: why.charAt(0).toUpperCase() + why.slice(1) } : null;
}

export const Fault = ({ why }: { why: string }) => (
  <span role="alert" className={styles.bad}>
    {withCode(why)}
  </span>
);

/** A form's values, named as the gateway names them, so that a refusal shows beside its field. */
export function useForm<Values extends object, Saved>(
  initial: Values,
  save: (values: Values) => Promise<Saved>,
  onSaved: (saved: Saved) => unknown,
) {
  const [values, setValues] = useState(initial);
  // Nothing is cached once the form has gone, since it may have held a secret.
  const saving = useMutation({ mutationFn: () => save(values), onSuccess: onSaved, gcTime: 0 });
  const fault = faultOf(saving.error);
  let isPlaced = false;

  const set = (change: Partial<Values>) => {
    if (saving.isError) saving.reset();
    setValues((was) => ({ ...was, ...change }));
  };
  function field<Name extends keyof Values>(name: Name, hint?: ReactNode) {
    const isAtFault = fault?.field === name;
    isPlaced ||= isAtFault;
    return {
      value: values[name],
      onChange: (value: Values[Name]) => set({ [name]: value } as unknown as Partial<Values>),
      hint: isAtFault ? <Fault why={fault.why} /> : hint,
      "aria-invalid": isAtFault || undefined,
    };
  }
  return {
    values,
    set,
    field,
    submit: () => saving.isPending || saving.mutate(),
    isSaving: saving.isPending,
    error: saving.error,
    /** The error, unless one of the fields that were asked for shows it. */
    unplaced: () => (isPlaced ? null : saving.error),
  };
}
