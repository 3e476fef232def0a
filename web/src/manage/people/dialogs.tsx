import { api, body } from "../../api/http";
import { refreshTeam } from "../../api/team";
import type { Schemas } from "../../api/types";
import { moment } from "../../text/format";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { TextField } from "../../ui/Form";
import { Copyable } from "../kit/Copyable";
import { FormDialog } from "../kit/FormDialog";
import styles from "../kit/kit.module.css";
import { usePlaces } from "../kit/places";
import { useForm } from "../kit/useForm";
import { type Roles, RolesField } from "./RolesField";

export type Holder = Schemas["TokenView"];
export type Issued = Schemas["IssuedTokenView"] | Schemas["InvitationView"];

const ROLES =
  "A viewer reads. An operator also starts and steers tasks. An admin also sets up bots, computers, secrets and people.";

type NewProps = { isPerson: boolean; onIssued: (issued: Issued) => void; onClose: () => void };

export function NewHolder({ isPerson, onIssued, onClose }: NewProps) {
  const { usual } = usePlaces("admin");
  const form = useForm(
    { name: "", roles: { [usual]: "operator" } as Roles },
    async (values): Promise<Issued> => {
      if (!Object.keys(values.roles).length) throw new Error("roles: give at least one.");
      return isPerson
        ? body(api.POST("/api/v1/invitations", { body: values }))
        : body(api.POST("/api/v1/tokens", { body: values }));
    },
    (issued) => refreshTeam().then(() => onIssued(issued)),
  );
  return (
    <FormDialog
      title={isPerson ? "Invite a person" : "New token"}
      action={isPerson ? "Make the link" : "Create"}
      form={form}
      onClose={onClose}
    >
      <TextField
        label="Name"
        required
        {...form.field(
          "name",
          `Whatever ${isPerson ? "they do" : "a program does with it"} is recorded under this name.`,
        )}
      />
      <RolesField {...form.field("roles", ROLES)} />
    </FormDialog>
  );
}

export function ChangeRoles({
  holder: { id, name, roles },
  onClose,
}: {
  holder: Holder;
  onClose: () => void;
}) {
  const form = useForm(
    { roles },
    (values) => api.PATCH("/api/v1/tokens/{id}", { params: { path: { id } }, body: values }),
    () => refreshTeam().then(onClose),
  );
  return (
    <FormDialog title={`Roles of ${name}`} action="Save" form={form} onClose={onClose}>
      <RolesField {...form.field("roles", ROLES)} />
    </FormDialog>
  );
}

export function ShownOnce({ issued, onClose }: { issued: Issued; onClose: () => void }) {
  const isLink = "url" in issued;
  return (
    <Dialog
      title={isLink ? `The link for ${issued.person.name}` : `The token ${issued.name}`}
      onClose={onClose}
    >
      <div className={styles.stack}>
        <p>Copy it now. It is not shown again.</p>
        <Copyable what={isLink ? "the link" : "the token"} text={isLink ? issued.url : issued.token} />
        <p className={styles.faint}>
          {isLink ? (
            `Send it to them alone: it signs in whoever opens it, once, until ${moment(issued.expires_at)}.`
          ) : (
            <>
              Set it as <code>DESKHAND_TOKEN</code>, or send it as <code>Authorization: Bearer</code>.
            </>
          )}
        </p>
      </div>
      <DialogActions>
        <Button look="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
