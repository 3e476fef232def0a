import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useLocation } from "wouter";
import { useThrottled } from "./useThrottled";

const ADDRESS_MS = 350; // Safari allows 100 changes of the address in 30 s.

function read(asked: string, last: number) {
  const number = /^\d+$/.test(asked) ? Number(asked) : last;
  const version = Math.min(Math.max(number, 1), last);
  return { version, missing: version === Number(asked) ? null : asked };
}

/** The chosen version, which the address follows. `missing` is one that was asked for and does not exist. */
export function useMoment(id: string, asked: string, last: number) {
  const [, navigate] = useLocation();
  const [moment, setMoment] = useState(() => read(asked, last));
  const named = useRef(asked);
  const settled = useThrottled(moment, ADDRESS_MS);

  const follow = useEffectEvent(() => setMoment(read(asked, last)));
  useEffect(() => {
    if (asked !== named.current) follow();
    named.current = asked;
  }, [asked]);

  useEffect(() => {
    named.current = `${settled.version}`;
    navigate(`/tasks/${id}/at/${settled.version}`, { replace: true });
  }, [id, settled, navigate]);

  const go = (version: number) => setMoment({ version: Math.min(Math.max(version, 1), last), missing: null });
  return { ...moment, go };
}
