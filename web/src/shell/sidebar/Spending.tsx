import { useQuery } from "@tanstack/react-query";
import { api, body } from "../../api/http";
import { useLiveTasks } from "../../api/useLiveTasks";
import { useRefresh } from "../../api/useRefresh";
import { dollars, moment } from "../../text/format";
import { Meter } from "../../ui/Meter";
import styles from "./Sidebar.module.css";

const NEAR_THE_CAP = 0.9;

export function Spending() {
  const { data: usage } = useQuery({
    queryKey: ["usage"],
    queryFn: () => body(api.GET("/api/v1/usage", { params: { query: { days: 1 } } })),
    refetchInterval: 60_000, // For midnight, and for a cap that was changed.
  });
  const known = useLiveTasks(({ tasks }) =>
    [...tasks.values()].reduce((sum, task) => sum + task.usage.usd, 0),
  );
  useRefresh("usage", known, 1000);
  if (!usage) return <div className={styles.spending} />;
  const spent = usage.days[0]?.usage.usd ?? 0;
  const byAll = usage.daily_usd - usage.left_usd; // Also in workspaces that this person cannot see.
  return (
    <div className={styles.spending} title={`The daily cap starts again at ${moment(usage.day_ends_at)}`}>
      <p>
        {usage.left_usd > 0 ? "Today" : "Cap reached"}{" "}
        <span>
          <b>{dollars(spent)}</b> of {dollars(usage.daily_usd).replace(/\.00$/, "")}
        </span>
      </p>
      <Meter value={byAll} max={usage.daily_usd} warns={byAll >= usage.daily_usd * NEAR_THE_CAP} />
    </div>
  );
}
