import { useEffect, useState } from "react";

import { age, clock } from "../text/format";

export function useNow(everyMs: number) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function Age({ of }: { of: number }) {
  const now = useNow(30_000);
  return <time title={new Date(of).toLocaleString()}>{age(now - of)}</time>;
}

export function Stopwatch({ since }: { since: number }) {
  return <time>{clock(useNow(500) - since)}</time>;
}
