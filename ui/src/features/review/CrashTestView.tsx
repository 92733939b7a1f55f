import type { CrashTest } from "../../api/generated";
import { CopyButton } from "../../components/Copyable";
import { Section } from "../../components/Section";

/** For a crash that none of the project's tests shows. */
export function CrashTestView({ test }: { test: CrashTest }) {
  return (
    <Section
      title={test.shows_the_crash ? "A test that repeats the crash" : "A test for you to complete"}
      aside={<CopyButton text={test.code} />}
    >
      <div className="card">
        <pre className="output" aria-label="The test's code" tabIndex={0}>
          {test.code}
        </pre>
      </div>
      <p className="row-note">
        It belongs in <code>{test.file}</code>.{" "}
        {test.shows_the_crash
          ? "It fails as the crash did, but it checks no result yet."
          : "It has not been run. Make it fail as the crash did, and then start a repair."}
      </p>
    </Section>
  );
}
