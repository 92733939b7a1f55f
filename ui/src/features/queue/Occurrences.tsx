import "./queue.css";

import { useState } from "react";

import type { Defect, Sighting } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Button } from "../../components/Button";
import { Copyable } from "../../components/Copyable";
import { Prose } from "../../components/Prose";
import { Section } from "../../components/Section";
import { Status } from "../../components/Status";
import { Age } from "../../components/Time";
import { count, shortId, times } from "../../text/format";
import { JOB_STATES } from "../../text/words";
import { showActivity } from "../activity/drawer";
import { Regroup } from "./Regroup";

const SHOWN_AT_FIRST = 5;

/** How often and where a defect was seen, and the job that came of it. */
export function Occurrences({ defect }: { defect: Defect }) {
  const { sightings, job } = defect;
  const [showAll, setShowAll] = useState(false);
  const shown = showAll ? sightings : sightings.slice(0, SHOWN_AT_FIRST);

  return (
    <Section title="Occurrences" aside={<Regroup defect={defect} />}>
      <ul className="card occurrences">
        <li className="details">
          <span className="row-title">Seen {times(Math.max(defect.count, 1))}</span>
          <span>
            first <Age of={defect.first_seen} />
          </span>
          <span>
            last <Age of={defect.last_seen} />
          </span>
        </li>
        {shown.map((sighting, index) => (
          <Place key={index} sighting={sighting} />
        ))}
        {shown.length < sightings.length && (
          <li>
            <Button variant="ghost" onClick={() => setShowAll(true)}>
              Show {count(sightings.length - shown.length, "more place")}
            </Button>
          </li>
        )}
      </ul>
      {job && (
        <div className="card links">
          <button type="button" name="job" onClick={() => showActivity(job.id)}>
            <span className="row-title">Job</span>
            <span className="row-note truncate">
              <Prose>{job.detail}</Prose>
            </span>
            <Status state={JOB_STATES[job.state]} />
          </button>
        </div>
      )}
    </Section>
  );
}

function Place({ sighting }: { sighting: Sighting }) {
  const { label, url, commit, branch, from_fork, at } = sighting.occasion;
  return (
    <li>
      <p className="row-line">
        {label}
        {sighting.cleared && <Status state={{ word: "Passed since", tone: "good" }} />}
      </p>
      <p className="details">
        {branch && <span className="truncate">{branch}</span>}
        {commit && <code title={commit}>{shortId(commit)}</code>}
        {from_fork && <span className="tone-warning">from a fork</span>}
        <span>{times(sighting.count)}</span>
        <Age of={at} />
      </p>
      {url && <Copyable text={url} />}
      <Bullets>{sighting.notes}</Bullets>
    </li>
  );
}
