import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ComponentProps, useEffect, useId, useState } from "react";
import { api, body } from "../../api/http";
import { Fields, TextField } from "../../ui/Form";
import { Problem } from "../../ui/States";
import { Fault, faultOf } from "../kit/useForm";
import styles from "./Schedules.module.css";

const TYPING_MS = 250;
const ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")];
const USUAL = [
  ["0 * * * *", "Hourly"],
  ["0 9 * * *", "Daily"],
  ["0 9 * * mon-fri", "Weekdays"],
  ["0 9 * * mon", "Weekly"],
  ["0 9 1 * *", "Monthly"],
] as const;

function inZone(iso: string, timeZone: string): string {
  const parts = {
    weekday: "short",
    month: "short",
    day: "numeric",
    year: "numeric",
    hour: "numeric",
    minute: "2-digit",
  } as const;
  try {
    return new Date(iso).toLocaleString(undefined, { ...parts, timeZone });
  } catch {
    return new Date(iso).toLocaleString(undefined, { ...parts, timeZoneName: "short" }); // This browser lacks the zone.
  }
}

function usePreview(cron: string, timezone: string) {
  const [query, setQuery] = useState({ cron, timezone });
  useEffect(() => {
    const timer = setTimeout(() => setQuery({ cron, timezone }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [cron, timezone]);
  return useQuery({
    queryKey: ["cron", query],
    queryFn: ({ signal }) => body(api.GET("/api/v1/cron", { params: { query }, signal })),
    enabled: query.cron !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

type Text = Omit<ComponentProps<typeof TextField>, "label">;

/** A cron line and its zone, read back as the gateway will read them. */
export function When({ cron, timezone }: { cron: Text; timezone: Text }) {
  const zones = useId();
  const line = cron.value.trim();
  const { data, error } = usePreview(line, timezone.value.trim() || "UTC");
  const fault = line ? faultOf(error) : null;
  const refused = [cron, timezone].find((each) => each["aria-invalid"]);
  const isWrong = (field: Text, name: string) => field === refused || fault?.field === name || undefined;
  const described = { "aria-describedby": `${zones}-read`, hint: null };
  return (
    <div className={styles.when}>
      <Fields row>
        <TextField
          label="Cron line"
          placeholder="0 9 * * mon-fri"
          spellCheck={false}
          autoCapitalize="none"
          {...cron}
          {...described}
          aria-invalid={isWrong(cron, "cron")}
        />
        <TextField
          label="Time zone"
          list={zones}
          spellCheck={false}
          {...timezone}
          {...described}
          aria-invalid={isWrong(timezone, "timezone")}
        />
      </Fields>
      <datalist id={zones}>
        {ZONES.map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <div className={styles.usual}>
        {USUAL.map(([each, label]) => (
          <button key={each} type="button" aria-pressed={each === line} onClick={() => cron.onChange(each)}>
            {label}
          </button>
        ))}
      </div>
      <div id={`${zones}-read`} className={styles.read} aria-live="polite">
        {refused ? (
          refused.hint
        ) : fault ? (
          <Fault why={fault.why} />
        ) : !line ? (
          "Minute, hour, day, month and weekday. With none, it runs only when asked."
        ) : error ? (
          <Problem error={error} />
        ) : (
          data && (
            <>
              <b>{data.in_words}</b>
              <ol aria-label="Next times">
                {data.next_runs.slice(0, 3).map((at) => (
                  <li key={at}>{inZone(at, data.timezone)}</li>
                ))}
              </ol>
            </>
          )
        )}
      </div>
    </div>
  );
}
