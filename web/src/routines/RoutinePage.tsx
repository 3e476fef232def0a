import { useQuery } from "@tanstack/react-query";
import { Download, Pencil, Play, Table, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api, body } from "../api/http";
import { useMay } from "../api/team";
import { Confirm } from "../chat/header/Confirm";
import { dotted } from "../manage/kit/Row";
import { Terms } from "../manage/kit/Terms";
import { PageBody } from "../shell/PageBody";
import { PageHeader } from "../shell/PageHeader";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { Section } from "../ui/Section";
import { Loading, Problem } from "../ui/States";
import { BatchForm } from "./BatchForm";
import { BatchList } from "./BatchList";
import { EditForm, RunForm } from "./forms";
import { at, IDLE_POLL_MS, type Routine, refreshRoutines, type Script, versionUrl } from "./queries";
import styles from "./routines.module.css";
import { Remarks, Steps, withHoles } from "./Steps";
import { Versions } from "./Versions";

function Parameters({ script: { params, key } }: { script: Script }) {
  if (params.length === 0) return null;
  return (
    <Section title="Parameters">
      <Terms
        of={params.map((param) => [
          param.name,
          dotted(
            param.example !== null && `Taught with “${param.example}”`,
            param.default !== null && `“${param.default}” if not given`,
            param.name === key && "It tells one row from another",
          ),
        ])}
      />
    </Section>
  );
}

function Version({ routine, number }: { routine: Routine; number: number }) {
  const { id } = routine;
  const { data, error } = useQuery({
    queryKey: ["routines", id, number],
    queryFn: () =>
      body(api.GET("/api/v1/routines/{id}/versions/{number}", { params: { path: { id, number } } })),
  });
  if (!data) return error ? <Problem error={error} /> : <Loading what="the steps" />;
  return (
    <>
      {number !== routine.version && (
        <p role="status">
          This is version {number}. <Link href={`/routines/${id}`}>Version {routine.version}</Link> is the one
          that plays.
        </p>
      )}
      <p className={styles.description}>{withHoles(data.script.description)}</p>
      <Remarks script={data.script} />
      <Parameters script={data.script} />
      <Steps
        script={data.script}
        pictureUrl={(name) => `${versionUrl(id, number)}/pictures/${encodeURIComponent(name)}`}
      />
    </>
  );
}

export function RoutinePage({ id }: { id: string }) {
  const [[, navigate], [search], may] = [useLocation(), useSearchParams(), useMay()];
  const [asks, ask] = useState<"run" | "rows" | "edit" | "delete" | null>(null);
  const { data: routine, error } = useQuery({
    queryKey: ["routines", id],
    queryFn: () => body(api.GET("/api/v1/routines/{id}", at(id))),
    refetchInterval: IDLE_POLL_MS,
  });
  const number = Number(search.get("version")) || routine?.version || 0;
  const canChange = !!routine && may("operator", routine.workspace);
  const onClose = () => ask(null);
  return (
    <>
      <PageHeader title={routine?.name ?? "Routine"}>
        {canChange && number > 0 && (
          <>
            <Button icon={Play} onClick={() => ask("run")}>
              Run
            </Button>
            <Button icon={Table} onClick={() => ask("rows")}>
              Run rows
            </Button>
          </>
        )}
        {routine && (
          <Menu
            label="More actions"
            items={[
              canChange && number > 0 && { label: "Edit", icon: Pencil, onSelect: () => ask("edit") },
              number > 0 && {
                label: "Download",
                icon: Download,
                onSelect: () => location.assign(`${versionUrl(routine.id, number)}/file`),
              },
              canChange && {
                label: "Delete",
                icon: Trash2,
                danger: true,
                divided: true,
                onSelect: () => ask("delete"),
              },
            ]}
          />
        )}
      </PageHeader>
      <PageBody wide>
        {!routine && (error ? <Problem error={error} /> : <Loading what="the routine" />)}
        {routine && (
          <div className={styles.page}>
            {number ? (
              <Version routine={routine} number={number} />
            ) : (
              <p>It is empty. Save a task under its name.</p>
            )}
            <BatchList routine={routine.id} />
            {number > 0 && <Versions routine={routine} shown={number} canChange={canChange} />}
            {asks === "run" && <RunForm routine={routine} onClose={onClose} />}
            {asks === "rows" && <BatchForm routine={routine} onClose={onClose} />}
            {asks === "edit" && <EditForm routine={routine} number={number} onClose={onClose} />}
            {asks === "delete" && (
              <Confirm
                title={`Delete ${routine.name}?`}
                action="Delete routine"
                run={() =>
                  api
                    .DELETE("/api/v1/routines/{id}", at(id))
                    .then(() => navigate("/routines"))
                    .then(refreshRoutines)
                }
                onClose={onClose}
              >
                All its versions go. The tasks that played it stay.
              </Confirm>
            )}
          </div>
        )}
      </PageBody>
    </>
  );
}
