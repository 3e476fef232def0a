import { api } from "../../api/http";
import { refreshTeam } from "../../api/team";
import type { Schemas } from "../../api/types";
import { GrowingText } from "../../chat/GrowingText";
import { Field } from "../../ui/Field";
import { SelectField, TextField } from "../../ui/Form";
import { FormDialog } from "../kit/FormDialog";
import styles from "../kit/kit.module.css";
import { usePlaces } from "../kit/places";
import { useForm } from "../kit/useForm";

export type Secret = Schemas["SecretView"];

const CODE = { spellCheck: false, autoCapitalize: "none" };

const valuesOf = (secret: Secret | null, workspace: string) => ({
  name: secret?.name ?? "",
  value: "",
  description: secret?.description ?? "",
  sites: secret?.sites.join(", ") ?? "",
  workspace: secret?.workspace ?? workspace,
});

function save({ name, value, description, sites, workspace }: ReturnType<typeof valuesOf>) {
  const body = {
    // A password that is copied with its line's end would press Enter.
    value: value.replace(/^(.*)\n$/, "$1") || null,
    description,
    sites: sites.split(/[\s,]+/).filter(Boolean),
    workspace,
  };
  return api.PUT("/api/v1/secrets/{name}", { params: { path: { name: name.trim() } }, body });
}

type Props = { secret: Secret | null; others: Secret[]; onClose: () => void };

export function SecretForm({ secret, others, onClose }: Props) {
  const places = usePlaces("admin", { every: true });
  const form = useForm(
    valuesOf(secret, places.usual),
    async (values) => {
      const name = values.name.trim();
      if (!/^\w+$/.test(name)) throw new Error("name: use letters, digits and _, such as SHOP_PASSWORD.");
      if (!secret && others.some((each) => each.name === name && each.workspace === values.workspace))
        throw new Error(
          "name: there is one of that name already. Choose another, or replace its value from the list.",
        );
      return save(values);
    },
    () => refreshTeam().then(onClose),
  );
  const { field } = form;
  const { hint, onChange, ...value } = field(
    "value",
    secret
      ? "Leave it empty to keep the one that is stored."
      : "It is never shown again. For one-time codes, give the site’s set-up key.",
  );
  return (
    <FormDialog title={secret?.name ?? "New secret"} action="Save" form={form} onClose={onClose}>
      {!secret && (
        <TextField label="Name" required placeholder="SHOP_PASSWORD" {...CODE} {...field("name")} />
      )}
      <Field label={secret ? "New value" : "Value"} hint={hint}>
        {(ties) => (
          // A password field would drop the line breaks of a pasted key.
          <GrowingText
            {...ties}
            {...CODE}
            {...value}
            className={styles.unseen}
            autoComplete="off"
            required={!secret}
            onChange={({ target }) => onChange(target.value)}
          />
        )}
      </Field>
      <TextField
        label="Description"
        {...field("description", "The model sees only this and the name, so say what it is for.")}
      />
      <TextField
        label="Sites"
        placeholder="example.com, *.example.com"
        {...CODE}
        {...field("sites", "It is then typed only on these, and kept from the shell and MCP servers.")}
      />
      {!secret && places.options.length > 1 && (
        <SelectField label="Workspace" options={places.options} {...field("workspace")} />
      )}
    </FormDialog>
  );
}
