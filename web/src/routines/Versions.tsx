import { useMutation, useQuery } from "@tanstack/react-query";
import { FilePen, History, Save, Wrench } from "lucide-react";
import { Link, useLocation } from "wouter";
import { api } from "../api/http";
import { allOf } from "../api/team";
import { dotted, Row } from "../manage/kit/Row";
import { Ago } from "../ui/Ago";
import { Button } from "../ui/Button";
import { Rows, Section } from "../ui/Section";
import { Problem } from "../ui/States";
import { at, type Routine, refreshRoutines } from "./queries";

const ORIGINS = {
  saved: [Save, "Saved from a task"],
  edited: [FilePen, "From a file"],
  repaired: [Wrench, "Repaired"],
  restored: [History, "Restored"],
} as const;

type Props = { routine: Routine; shown: number; canChange: boolean };

export function Versions({ routine: { id, version }, shown, canChange }: Props) {
  const [, navigate] = useLocation();
  const list = useQuery({
    queryKey: ["routines", id, "versions", version],
    queryFn: () =>
      allOf((cursor) =>
        api.GET("/api/v1/routines/{id}/versions", { params: { path: { id }, query: { cursor } } }),
      ),
  });
  const restoring = useMutation({
    mutationFn: (restore: number) =>
      api.POST("/api/v1/routines/{id}/versions", { ...at(id), body: { restore, based_on: version } }),
    onSuccess: () => refreshRoutines().then(() => navigate(`/routines/${id}`)),
  });
  return (
    <Section title="Versions" about="The newest plays. None is ever changed.">
      <Problem error={list.error ?? restoring.error} />
      <Rows label="Versions" none="Loading…">
        {list.data?.map(({ number, origin, note, task, created_at }) => (
          <Row
            key={number}
            icon={ORIGINS[origin][0]}
            name={`Version ${number}`}
            href={number === shown ? undefined : `/routines/${id}?version=${number}`}
            note={dotted(ORIGINS[origin][1], note)}
            facts={
              <p>
                <Ago at={created_at} /> {task && <Link href={`/tasks/${task}`}>in this task</Link>}
              </p>
            }
            button={
              canChange &&
              number !== version && (
                <Button
                  aria-label={`Restore version ${number}`}
                  onClick={() => restoring.isPending || restoring.mutate(number)}
                >
                  Restore
                </Button>
              )
            }
          />
        ))}
      </Rows>
    </Section>
  );
}
