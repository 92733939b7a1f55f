import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import { queries } from "../../api/queries";
import { showToast } from "../../components/toasts";
import { goTo } from "../../shell/route";

/** Announces each alarm once. */
export function useAlarmToasts() {
  const all = useQuery(queries.landed).data;
  const announced = useRef(new Set<string>());
  useEffect(() => {
    for (const { state, alarm, summary, acceptance, defect_id } of all ?? []) {
      const key = `${acceptance.id} ${alarm?.at}`;
      if (state !== "alarmed" || announced.current.has(key)) continue;
      announced.current.add(key);
      const action = { name: "open", label: "Open", run: () => goTo("queue", defect_id) };
      showToast({ tone: "warning", title: `Alarm: ${summary}`, body: alarm?.detail, action });
    }
  }, [all]);
}
