import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, blobUrl, body } from "../api/http";
import { oneLine } from "../text/calls";
import { Button } from "../ui/Button";
import { SelectField } from "../ui/Form";
import { Section } from "../ui/Section";
import { Problem } from "../ui/States";
import type { Batch, LedgerRow } from "./queries";
import { RowDialog } from "./RowDialog";
import styles from "./routines.module.css";
import { presentIn, ROW_STATES, RowBadge } from "./states";

const ROWS_A_PAGE = 50;

function outcomeOf({ state, reason, steps, outputs }: LedgerRow) {
  if (state !== "done") return oneLine(reason ?? "", 160);
  const read = Object.entries(outputs).map((pair) => pair.join(": "));
  const known = steps.some(({ mark }) => mark === "verified") ? "Verified" : "Seen on screen only";
  return [oneLine(reason ?? known, 160), ...read].join(" · ");
}

function LastScreen({ rows }: { rows: LedgerRow[] }) {
  const row = rows.findLast(({ task, screenshot }) => task && screenshot);
  // A screenshot goes with its task, and the ledger stays.
  const [lost, setLost] = useState<LedgerRow["screenshot"]>(null);
  if (!row?.task || !row.screenshot || row.screenshot === lost) return null;
  return (
    <figure className={styles.last}>
      <figcaption>The screen after row {row.number}</figcaption>
      <img
        className={styles.screen}
        src={blobUrl(row.task, { sha256: row.screenshot })}
        alt=""
        onError={() => setLost(row.screenshot)}
      />
    </figure>
  );
}

export function Ledger({ batch, canChange }: { batch: Batch; canChange: boolean }) {
  const [state, setState] = useState("");
  const [cursors, setCursors] = useState<string[]>([]);
  const [opened, open] = useState<number | null>(null);
  const query = { state: state || undefined, cursor: cursors.at(-1), limit: ROWS_A_PAGE };
  const { data: page, error } = useQuery({
    queryKey: ["routines", "rows", batch.id, batch.version, query],
    queryFn: () => body(api.GET("/api/v1/batches/{id}/rows", { params: { path: { id: batch.id }, query } })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const states = new Set([...presentIn(batch), ...(state ? [state as LedgerRow["state"]] : [])]);
  const row = page?.items.find(({ number }) => number === opened);
  const next = page?.next;
  return (
    <Section
      title="Ledger"
      action={
        <SelectField
          label="Show"
          options={[["", "All rows"], ...[...states].map((each) => [each, ROW_STATES[each][0]] as const)]}
          value={state}
          onChange={(chosen) => {
            setState(chosen);
            setCursors([]);
          }}
        />
      }
    >
      <Problem error={error} />
      <div className={styles.ledger}>
        <table>
          <thead>
            <tr>
              {["Row", "State", ...batch.columns, "Outcome"].map((name, index) => (
                <th key={index} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {page?.items.map((each) => (
              <tr key={each.number}>
                <th scope="row">
                  <button type="button" aria-label={`Row ${each.number}`} onClick={() => open(each.number)}>
                    {each.number}
                  </button>
                </th>
                <td>
                  <RowBadge state={each.state} />
                </td>
                {batch.columns.map((name) => (
                  <td key={name} dir="auto">
                    {oneLine(each.values[name] ?? "", 60)}
                  </td>
                ))}
                <td>{outcomeOf(each)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {(next || cursors.length > 0) && (
        <div className={styles.buttons}>
          <Button disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
            Earlier rows
          </Button>
          <Button disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
            Later rows
          </Button>
        </div>
      )}
      <LastScreen rows={page?.items ?? []} />
      {row && <RowDialog batch={batch} row={row} canChange={canChange} onClose={() => open(null)} />}
    </Section>
  );
}
