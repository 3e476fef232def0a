import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Eye, Paperclip } from "lucide-react";
import { type FormEvent, useEffect, useEffectEvent, useRef } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api, body } from "../api/http";
import { PageHeader } from "../shell/PageHeader";
import { Button } from "../ui/Button";
import { Empty, Problem } from "../ui/States";
import { useNarrow } from "../ui/useNarrow";
import { useStored } from "../ui/useStored";
import box from "./Box.module.css";
import { newKey } from "./commands";
import { Assignment } from "./compose/Assignment";
import { Attached } from "./compose/Attached";
import { encoded, type Offer } from "./compose/attachments";
import { briefOf, budgetProblem, type Draft, EMPTY_DRAFT } from "./compose/draft";
import { Examples } from "./compose/Examples";
import styles from "./compose/NewTask.module.css";
import { Options } from "./compose/Options";
import { useAssigned } from "./compose/useAssigned";
import { useAttachments } from "./compose/useAttachments";
import { useOffers } from "./compose/useOffers";
import { GrowingText, lengthProblem } from "./GrowingText";

export function NewTask() {
  const [, navigate] = useLocation();
  const isNarrow = useNarrow();
  const form = useRef<HTMLFormElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [stored, setDraft] = useStored("new-task", EMPTY_DRAFT);
  const draft = { ...EMPTY_DRAFT, ...stored };
  const assigned = useAssigned(draft);
  const attachments = useAttachments();
  const creating = useMutation({
    mutationFn: async () => {
      const problem = budgetProblem(draft); // Not said while typing, since 0.5 starts as 0.
      if (problem) throw problem;
      const files = await Promise.all((await attachments.settled()).map(encoded));
      const params = { header: { "Idempotency-Key": draft.key } };
      return body(
        api.POST("/api/v1/tasks", { params, body: { ...briefOf(draft, assigned.workspaceToName), files } }),
      );
    },
    onSuccess: async () => {
      await attachments.clear();
      setDraft(EMPTY_DRAFT);
    },
  });

  const edit = (change: Partial<Draft>) => {
    if (creating.isPending) return;
    creating.reset();
    setDraft({ ...draft, ...change, key: newKey() });
  };
  const [search] = useSearchParams();
  const takeWish = useEffectEvent((wish: URLSearchParams) => {
    const [bot, workspace, session] = ["bot", "workspace", "session"].map((name) => wish.get(name) ?? "");
    if (!bot && !workspace && !session) return;
    edit({ bot, workspace, session, computer: "" });
    navigate("/", { replace: true }); // Or a reload would undo later choices.
  });
  useEffect(() => takeWish(search), [search]);
  const attach = (offer: Offer) => {
    if (creating.isPending) return;
    edit({});
    void attachments.add(offer);
  };
  const detach = (name: string) => {
    edit({});
    void attachments.remove(name);
  };
  const pickExample = (description: string) => {
    edit({ description });
    form.current?.querySelector("textarea")?.focus();
  };
  const isDropping = useOffers(attach);
  const tooLong = lengthProblem(draft.description);
  const canStart = draft.description.trim() !== "" && !tooLong && !creating.isPending;
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (canStart) creating.mutate(undefined, { onSuccess: ({ id }) => navigate(`/tasks/${id}`) });
  };

  if (assigned.isBarred)
    return (
      <>
        <PageHeader title="New task" />
        <Empty icon={Eye} title="You can watch tasks, but not start them">
          <p>It takes the role operator in a workspace that is not archived. Ask an admin for it.</p>
          <Link href="/history">See the history</Link>
        </Empty>
      </>
    );
  return (
    <>
      <PageHeader title="New task" />
      <div className={styles.page}>
        <form ref={form} className={`${box.form} ${styles.form}`} onSubmit={submit}>
          <h2>What should the agent do?</h2>
          <Assignment draft={draft} edit={edit} assigned={assigned} />
          <div className={`${box.box} ${styles.box}`} data-dropping={isDropping}>
            <GrowingText
              autoFocus={!isNarrow}
              aria-label="Task"
              placeholder="Describe the task, and what a good result looks like"
              value={draft.description}
              onChange={({ target }) => edit({ description: target.value })}
            />
            <Attached files={attachments.files} onRemove={detach} />
            <div className={styles.bar}>
              <Button look="quiet" icon={Paperclip} onClick={() => picker.current?.click()}>
                {isDropping ? "Drop to attach" : "Attach files"}
              </Button>
              <input
                ref={picker}
                type="file"
                multiple
                hidden
                onChange={({ target }) => {
                  attach({ files: [...(target.files ?? [])], folders: [] });
                  target.value = "";
                }}
              />
              <Button type="submit" look="primary" icon={ArrowUp} disabled={!canStart}>
                {creating.isPending ? "Starting…" : "Start task"}
              </Button>
            </div>
          </div>
          <Problem error={tooLong ?? creating.error ?? attachments.problem} />
          <Options draft={draft} edit={edit} assigned={assigned} />
          {draft.description === "" && <Examples onPick={pickExample} />}
        </form>
      </div>
    </>
  );
}
