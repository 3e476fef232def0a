import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { type FormEvent, useState } from "react";
import { Link } from "wouter";
import { api } from "../../api/http";
import { allOf, refreshTeam, useMay, type Workspace } from "../../api/team";
import { nameOf, type Schemas } from "../../api/types";
import { useLiveTasks } from "../../api/useLiveTasks";
import { Confirm } from "../../chat/header/Confirm";
import { Ago } from "../../ui/Ago";
import { Button, IconButton } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { Fields, LongTextField } from "../../ui/Form";
import { Rows, Section } from "../../ui/Section";
import { Problem } from "../../ui/States";
import styles from "../pages.module.css";

type Lesson = Schemas["Lesson"];

export function Lessons({ workspace: { id, learns, archived } }: { workspace: Workspace }) {
  const found = useQuery({
    queryKey: ["team", "lessons", id],
    queryFn: () =>
      allOf((cursor) =>
        api.GET("/api/v1/workspaces/{id}/lessons", { params: { path: { id }, query: { cursor } } }),
      ),
  });
  const isEditable = useMay()("operator", id) && !archived;
  return (
    <Section title="Lessons" about="Its later tasks read these as notes, not as orders.">
      {found.data ? (
        <Rows
          label="Lessons"
          none={learns ? "Its tasks have taught it nothing yet." : "Learning is off in its settings."}
        >
          {found.data.map((lesson) => (
            <LessonRow key={lesson.id} workspace={id} lesson={lesson} isEditable={isEditable} />
          ))}
        </Rows>
      ) : (
        <Problem error={found.error} onRetry={found.refetch} />
      )}
    </Section>
  );
}

type Props = { workspace: string; lesson: Lesson };

function LessonRow({ workspace, lesson, isEditable }: Props & { isEditable: boolean }) {
  const [asked, setAsked] = useState<"edit" | "delete" | null>(null);
  const source = useLiveTasks(({ tasks }) => tasks.get(lesson.task));
  const params = { path: { id: workspace, lesson: lesson.id } };
  const remove = () => api.DELETE("/api/v1/workspaces/{id}/lessons/{lesson}", { params }).then(refreshTeam);
  const onClose = () => setAsked(null);
  return (
    <li className={styles.lesson}>
      <div>
        <p>{lesson.text}</p>
        <small>
          From <Link href={`/tasks/${lesson.task}`}>{source ? nameOf(source) : "its task"}</Link> ·{" "}
          <Ago at={lesson.learnt_at} />
          {lesson.edited && " · edited"}
        </small>
      </div>
      {isEditable && (
        <>
          <IconButton icon={Pencil} label="Edit lesson" onClick={() => setAsked("edit")} />
          <IconButton icon={Trash2} label="Delete lesson" onClick={() => setAsked("delete")} />
        </>
      )}
      {asked === "edit" && <Rewording workspace={workspace} lesson={lesson} onClose={onClose} />}
      {asked === "delete" && (
        <Confirm title="Delete this lesson?" action="Delete" run={remove} onClose={onClose}>
          {lesson.text}
        </Confirm>
      )}
    </li>
  );
}

function Rewording({ workspace, lesson, onClose }: Props & { onClose: () => void }) {
  const [text, setText] = useState(lesson.text);
  const params = { path: { id: workspace, lesson: lesson.id } };
  const saving = useMutation({
    mutationFn: () => api.PATCH("/api/v1/workspaces/{id}/lessons/{lesson}", { params, body: { text } }),
    onSuccess: () => refreshTeam().then(onClose),
  });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!saving.isPending) saving.mutate();
  };
  return (
    <Dialog title="Edit lesson" onClose={onClose}>
      <form onSubmit={submit}>
        <Fields>
          <LongTextField
            label="Lesson"
            hint="Up to 500 characters. Newer lessons never push out one that you have edited."
            required
            value={text}
            onChange={setText}
          />
          <Problem error={saving.error} />
        </Fields>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary">
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
