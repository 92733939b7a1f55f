import type { DetectedPackage, Detection } from "../../api/generated";
import { Fact, Facts } from "../../components/Facts";
import { Guidance } from "../../components/Prose";
import { ISOLATIONS } from "../../text/words";

export function Detected({ detection }: { detection: Detection }) {
  const { packages, isolation, loosened, ci } = detection;
  return (
    <div className="card detected">
      {packages.map((found) => (
        <Package key={`${found.path} ${found.toolchain}`} found={found} />
      ))}
      <Facts>
        <Fact name="Sandbox">{isolation ? ISOLATIONS[isolation] : "None works here"}</Fact>
        {loosened.length > 0 && <Fact name="Also allowed">{loosened.join(", ")}</Fact>}
        <Fact name="CI">{ci.join(", ") || "None found"}</Fact>
      </Facts>
    </div>
  );
}

function Package({ found }: { found: DetectedPackage }) {
  return (
    <Facts>
      <Fact name="Toolchain">
        {found.toolchain}
        {found.path !== "." && <span className="soft"> in {found.path}</span>}
      </Fact>
      <Fact name="Tests">
        <code>{found.test_command}</code>
      </Fact>
      {found.analysers.length > 0 && (
        <Fact name="Analysers">
          {found.analysers.map(({ name, missing }) => (
            <p key={name}>
              {name}{" "}
              <span className="soft">
                · <Guidance>{missing ?? "ready"}</Guidance>
              </span>
            </p>
          ))}
        </Fact>
      )}
      {found.lacking.length > 0 && (
        <Fact name="Not installed">
          <p className="tone-warning">{found.lacking.join(", ")}</p>
          <p className="soft">Tests that need them cannot run until you fetch the dependencies.</p>
        </Fact>
      )}
      {found.notes.length > 0 && (
        <Fact name="Notes">
          {found.notes.map((note) => (
            <p key={note}>
              <Guidance>{note}</Guidance>
            </p>
          ))}
        </Fact>
      )}
    </Facts>
  );
}
