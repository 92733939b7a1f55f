import "./checkups.css";

import type { Checkup } from "../api/generated";
import { Guidance } from "./Prose";
import { ToneIcon } from "./Status";

export function Checkups({ checkups }: { checkups: Checkup[] }) {
  return (
    <ul className="card checkups">
      {checkups.map(({ topic, is_problem, detail, next_step }, position) => {
        const tone = is_problem ? "bad" : next_step === null ? "good" : "quiet";
        return (
          <li key={position}>
            <span role="img" aria-label={is_problem ? "Problem" : "Fine"}>
              <ToneIcon tone={tone} />
            </span>
            <span className="row-title">{topic}</span>
            <div>
              <Guidance>{[detail, next_step].join(" ")}</Guidance>
            </div>
          </li>
        );
      })}
    </ul>
  );
}
