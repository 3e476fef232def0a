import { CloudOff } from "lucide-react";
import { useEffect, useState } from "react";
import { useLiveTasks } from "../api/useLiveTasks";
import styles from "./Workspace.module.css";

const UNNOTICED_MS = 500; // A break that the first retry mends is not worth moving the page for.

export function OfflineBanner() {
  const isLost = useLiveTasks((live) => live.isConnected === false);
  const [hasLasted, setHasLasted] = useState(false);
  useEffect(() => {
    if (!isLost) return setHasLasted(false);
    const timer = setTimeout(() => setHasLasted(true), UNNOTICED_MS);
    return () => clearTimeout(timer);
  }, [isLost]);
  return (
    <div role="status" aria-label="Connection">
      {isLost && hasLasted && (
        <p className={styles.offline}>
          <CloudOff aria-hidden />
          <span>
            <strong>Reconnecting.</strong> This page will catch up by itself.
          </span>
        </p>
      )}
    </div>
  );
}
