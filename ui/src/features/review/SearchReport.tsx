import type { Defect } from "../../api/generated";
import { Bullets } from "../../components/Bullets";
import { Fact, Figures } from "../../components/Facts";
import { Section } from "../../components/Section";
import { duration } from "../../text/format";

/** For a defect with no fix: what was tried, and what to do next. */
export function SearchReport({ defect: { search } }: { defect: Defect }) {
  return (
    <Section
      title="What was tried"
      aside={<span className="details">{duration(search.seconds)}</span>}
    >
      <Figures>
        <Fact name="Candidates run">{search.tried}</Fact>
        <Fact name="Removed the failure">{search.removed_failure}</Fact>
        <Fact name="Broke other tests">{search.broke_other_tests}</Fact>
      </Figures>
      <Bullets>{search.notes}</Bullets>
    </Section>
  );
}
