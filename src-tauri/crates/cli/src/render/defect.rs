//! Defects, alone and in lists.

use console::style;
use darner_engine::{
    CrashTest, Defect, DefectStatus, FixReport, JobState, Reproduction, Search, TestSource,
    Verdict, counted, name_of,
};

use super::candidate::{in_full, line, next_step};
use super::decisions::alarm;
use super::intake::{history, repeats};
use super::locating::place;
use super::team::assignee_and_conflict;
use super::{failure, hanging, next, plain, short};

const LINES_OF_A_TEST: usize = 20;
const SUSPECTS_OF_A_DEFECT: usize = 3;

pub(crate) fn report(report: &FixReport) -> String {
    let mut text: String = report
        .defects
        .iter()
        .map(|each| heading(each) + "\n" + &patches(each) + "\n")
        .collect();
    for problem in &report.problems {
        text += &format!(
            "{} {} {}\n",
            style("Not run:").yellow(),
            plain(&problem.message),
            plain(&problem.advice())
        );
    }
    text + &format!("{}\n", style(plain(&report.summary)).bold())
}

pub(crate) fn defect(defect: &Defect, test: Option<&TestSource>) -> String {
    let story = history(defect) + &super::team::comments(defect);
    heading(defect) + &story + &test_source(test) + "\n" + &patches(defect)
}

pub(super) fn test_source(test: Option<&TestSource>) -> String {
    let Some(test) = test else {
        return String::new();
    };
    let mut text = format!(
        "\n  {}\n",
        style(plain(&format!("The failing test, in {}:", test.file))).dim()
    );
    let lines = Vec::from_iter((test.first_line..).zip(test.code.lines()));
    // It ends a little after the line that fails.
    let failing = lines.iter().position(|it| Some(it.0) == test.failing_line);
    let end = failing
        .map_or(0, |it| it + 3)
        .max(LINES_OF_A_TEST)
        .min(lines.len());
    for (number, line) in &lines[end.saturating_sub(LINES_OF_A_TEST)..end] {
        let mark = if Some(*number) == test.failing_line {
            '>'
        } else {
            ' '
        };
        text += &format!(
            "  {mark} {} {}\n",
            style(format!("{number:>4}")).dim(),
            plain(line)
        );
    }
    text
}

fn patches(defect: &Defect) -> String {
    let mut text = String::new();
    let is_worth_reading = |best: &&darner_engine::Candidate| {
        best.is_accepted() || best.decision.is_none() && best.verdict != Verdict::Rejected
    };
    let best = defect.candidates.first().filter(is_worth_reading);
    match best {
        Some(best) => text += &in_full(best),
        None => text += &without_a_fix(defect),
    }
    let others = &defect.candidates[usize::from(best.is_some())..];
    for other in others {
        text += &format!("  {}", line(other));
        let why = match other.verdict {
            Verdict::Verified => format!("Its confidence is {}.", name_of(other.confidence.level)),
            _ => other.detail.clone(),
        };
        text += &format!("           {}\n", style(hanging(&why, 11)).dim());
    }
    text.extend(super::models::spend(&defect.spend).map(|it| {
        format!(
            "  Models: {it}. `darner calls {}` lists them.\n",
            short(&defect.id)
        )
    }));
    if !others.is_empty() {
        text.push('\n');
    }
    text.extend(defect.question.as_ref().map(super::question::question));
    text + &best
        .filter(|_| !defect.status.is_closed())
        .map(next_step)
        .unwrap_or_default()
}

pub(super) fn heading(defect: &Defect) -> String {
    let mut text = format!(
        "{} {}{}  ({})\n",
        style(short(&defect.id)).dim(),
        style(plain(&defect.title)).bold(),
        more_tests(defect),
        status(defect)
    );
    text.extend(
        defect
            .failure
            .iter()
            .map(|it| format!("  {}\n", failure(it))),
    );
    text.extend(
        defect
            .breakage
            .iter()
            .map(|it| format!("  {}\n", plain(&it.detail))),
    );
    text.extend(defect.landed.as_ref().and_then(alarm));
    text + &assignee_and_conflict(defect)
}

fn more_tests(defect: &Defect) -> String {
    match defect.tests.len() {
        0 | 1 => String::new(),
        all => format!(" and {}", counted(all - 1, "more test")),
    }
}

fn without_a_fix(defect: &Defect) -> String {
    let mut text = String::new();
    for suspect in defect.suspects.iter().take(SUSPECTS_OF_A_DEFECT) {
        text += &format!("  Likely cause: {}\n", place(suspect));
    }
    text.extend(effort(&defect.search));
    text.extend(
        defect
            .search
            .notes
            .iter()
            .map(|note| format!("  {}\n", hanging(note, 2))),
    );
    text.extend(defect.search.crash_test.as_ref().map(crash_test));
    if defect.status == DefectStatus::NoFix && defect.awaits_pull {
        text += "  A teammate has a patch for code that you have not pulled. Run `git pull`, and then `darner sync`.\n";
    } else if defect.status == DefectStatus::NoFix && defect.reproduction == Reproduction::Real {
        text += &format!(
            "  To search again, run `darner fix --defect {}` with `--budget SECONDS` or `--hint TEXT`.\n  \
             To prove a patch of your own, run `darner verify --patch FILE`.\n",
            short(&defect.id)
        );
    }
    text
}

fn crash_test(test: &CrashTest) -> String {
    let what = match test.shows_the_crash {
        true => "This test repeats the crash, but checks no result yet.",
        false => "This test is a draft, and has not been run.",
    };
    let (file, code) = (plain(&test.file), hanging(&test.code, 4));
    format!("\n  {what} It belongs in {file}:\n\n    {code}\n\n")
}

fn effort(search: &Search) -> Option<String> {
    (search.tried > 0).then(|| {
        format!(
            "  Tried {} in {:.0} s: {} removed the failure, and {} of those broke other tests.\n",
            counted(search.tried as usize, "candidate"),
            search.seconds,
            search.removed_failure,
            search.broke_other_tests,
        )
    })
}

fn status(defect: &Defect) -> &'static str {
    match (defect.status, defect.reproduction) {
        _ if defect.snoozed_until.is_some() => "snoozed",
        (DefectStatus::NeedsReview, _) => "needs review",
        (DefectStatus::Running, _) => "running",
        (DefectStatus::Queued, _)
            if defect
                .job
                .as_ref()
                .is_some_and(|job| job.state == JobState::Held) =>
        {
            "needs consent"
        }
        (DefectStatus::Queued, _) => "queued",
        (DefectStatus::Dismissed, _) => "dismissed",
        _ if defect.is_unpushed && defect.status.is_closed() => "accepted, not pushed yet",
        (DefectStatus::Accepted, _) => "accepted for merging",
        (DefectStatus::Obsolete, _) => "obsolete",
        (DefectStatus::Fixed, _) => "fixed",
        (DefectStatus::FixedElsewhere, _) | (_, Reproduction::AlreadyFixed) => "fixed elsewhere",
        (_, Reproduction::NotRun) => "not run",
        (_, Reproduction::Flaky) => "flaky",
        (_, Reproduction::Environmental) => "environmental",
        (_, Reproduction::NotReproduced) => "not reproduced",
        (_, Reproduction::Real) => "no fix",
    }
}

pub(crate) fn queue(defects: &[Defect]) -> String {
    let Some(first) = defects.first() else {
        return format!("Nothing is waiting.\n{}", next("darner fix"));
    };
    let mut text = String::new();
    for defect in defects {
        text += &format!(
            "{} {:<15} {}  {}{}\n",
            style(short(&defect.id)).dim(),
            status(defect),
            style(plain(&defect.repository.name)).dim(),
            plain(&defect.title) + &more_tests(defect),
            repeats(defect.count),
        );
        text.extend(
            defect
                .candidates
                .first()
                .map(|best| format!("  {}", line(best))),
        );
        text.extend(defect.landed.as_ref().and_then(alarm));
        text += &assignee_and_conflict(defect);
    }
    text + "\n" + &next(&format!("darner show {}", short(&first.id)))
}
