//! Keeps what a prompt is tuned on apart from what it is judged on.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use darner_domain::{
    Case, Leak, LeakKind, NearDuplicate, Split, SplitReport, SplitSize, Timestamp,
};

use crate::Bug;
use crate::duplicates::near_duplicates;

/// One bug in so many is blind.
const BLIND: usize = 10;
const TEST_SHARE: f64 = 0.3;
const DATES_TRIED: usize = 50;

/// Gives a split to each case that has none. `seen` are the bugs whose results were shown, which cannot be blind.
pub fn assign_splits(cases: &mut [Case], seen: &HashSet<String>) {
    let mut splits: HashMap<String, Split> = HashMap::new();
    let mut free = Vec::new();
    for bug in Bug::all(cases.iter()) {
        match bug.split() {
            Some(split) => drop(splits.insert(bug.lead.bug_id.clone(), split)),
            None => free.push(bug),
        }
    }
    free.sort_by_key(Bug::time);
    let newest = free.iter().rev().take(free.len() / BLIND);
    let blind = newest
        .take_while(|it| !seen.contains(&it.lead.bug_id))
        .count();
    let open = &free[..free.len() - blind];
    let (date, tested) = best_cut(open);
    for (position, bug) in free.iter().enumerate() {
        let is_later = bug.time() >= date;
        let is_tested = tested
            .as_ref()
            .map_or(is_later, |it| it.contains(bug.lead.repository_id.as_str()));
        let split = match (is_later, is_tested) {
            _ if position >= open.len() => Split::Blind,
            (true, true) => Split::Test,
            (false, false) => Split::Dev,
            _ => Split::Gap,
        };
        splits.insert(bug.lead.bug_id.clone(), split);
    }
    for case in cases {
        case.split = case.split.or(splits.get(&case.bug_id).copied());
    }
}

/// The date and the repositories of the test split that leave the fewest of `bugs` in the gap. Where
/// no such cut exists, as with one repository, it goes by the date alone.
fn best_cut<'a>(bugs: &[Bug<'a>]) -> (Timestamp, Option<BTreeSet<&'a str>>) {
    let mut best = (0.0, Timestamp::MAX, None);
    for date in bugs
        .iter()
        .step_by(bugs.len() / DATES_TRIED + 1)
        .map(Bug::time)
    {
        let mut counts: BTreeMap<&str, [u32; 2]> = BTreeMap::new();
        for bug in bugs {
            counts.entry(&bug.lead.repository_id).or_default()[usize::from(bug.time() >= date)] +=
                1;
        }
        let mut latest_first = Vec::from_iter(counts);
        latest_first.sort_by(|(_, [a, b]), (_, [c, d])| (a * d).cmp(&(c * b)));
        for taken in 1..latest_first.len() {
            let (test, dev) = latest_first.split_at(taken);
            let size = |part: &[(&str, [u32; 2])], side: usize| {
                f64::from(part.iter().map(|it| it.1[side]).sum::<u32>())
            };
            let worth = size(dev, 0).powf(1.0 - TEST_SHARE) * size(test, 1).powf(TEST_SHARE);
            if worth > best.0 {
                best = (worth, date, Some(test.iter().map(|it| it.0).collect()));
            }
        }
    }
    if best.2.is_some() {
        return (best.1, best.2);
    }
    let first_tested = bugs.len() - (bugs.len() as f64 * TEST_SHARE).round() as usize;
    (
        bugs.get(first_tested).map_or(Timestamp::MAX, Bug::time),
        None,
    )
}

pub fn split_report(cases: &[Case], seen: &HashSet<String>, blind_uses: u32) -> SplitReport {
    let bugs = Bug::all(cases);
    let within = |split| bugs.iter().filter(move |it| it.split() == Some(split));
    let repositories = |split| {
        BTreeMap::from_iter(within(split).map(|it| (&it.lead.repository_id, &it.lead.repository)))
    };
    let mut leaks = Vec::new();
    let mut leak = |kind, detail| leaks.push(Leak { kind, detail });
    let tested = repositories(Split::Test);
    for (_, name) in repositories(Split::Dev)
        .iter()
        .filter(|it| tested.contains_key(it.0))
    {
        leak(
            LeakKind::Repository,
            format!(
                "{name} is in both dev and test. It takes cases from another repository to keep them apart."
            ),
        );
    }
    for (early, late) in [
        (Split::Dev, Split::Test),
        (Split::Dev, Split::Blind),
        (Split::Test, Split::Blind),
    ] {
        let last = within(early).map(Bug::time).max();
        let count = within(late).filter(|it| Some(it.time()) < last).count();
        if count > 0 {
            leak(
                LeakKind::Time,
                format!(
                    "Bugs in {} that are older than the newest in {}: {count}.",
                    name(late),
                    name(early)
                ),
            );
        }
    }
    let shown = within(Split::Blind)
        .filter(|it| seen.contains(&it.lead.bug_id))
        .count();
    if shown > 0 {
        leak(
            LeakKind::Seen,
            format!("Blind bugs whose results were shown in an open run: {shown}."),
        );
    }
    let duplicates = near_duplicates(&bugs)
        .into_iter()
        .map(|(one, other, similarity)| NearDuplicate {
            cases: [bugs[one].lead.row(), bugs[other].lead.row()],
            similarity,
        });
    let duplicates: Vec<_> = duplicates.collect();
    for [one, other] in duplicates.iter().map(|it| &it.cases) {
        let sides = one.split.zip(other.split);
        if let Some((here, there)) = sides.filter(|(a, b)| a != b && ![a, b].contains(&&Split::Gap))
        {
            leak(
                LeakKind::Duplicate,
                format!(
                    "\"{}\" in {} has nearly the same fix as \"{}\" in {}.",
                    one.subject,
                    name(here),
                    other.subject,
                    name(there)
                ),
            );
        }
    }
    let size = |split| SplitSize {
        split,
        bugs: within(split).count() as u32,
        repositories: repositories(split).into_values().cloned().collect(),
        from: within(split).map(Bug::time).min(),
        to: within(split).map(Bug::time).max(),
    };
    SplitReport {
        splits: Split::ALL.map(size).into(),
        leaks,
        duplicates,
        blind_uses,
    }
}

fn name(split: Split) -> String {
    darner_domain::name_of(split)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{case, diff};

    fn kinds(cases: &[Case], seen: &HashSet<String>) -> Vec<LeakKind> {
        split_report(cases, seen, 0)
            .leaks
            .iter()
            .map(|it| it.kind)
            .collect()
    }

    #[test]
    fn test_shares_neither_a_repository_nor_a_time_with_dev() {
        for seed in 1..40_i64 {
            let repository = |at: i64| {
                ["a", "b", "c", "d"]
                    [((at * at * seed + at * 7 + seed) % 41 % (2 + seed % 3)) as usize]
            };
            let mut cases: Vec<_> = (0..60).map(|at| case(repository(at), at)).collect();
            assign_splits(&mut cases, &HashSet::new());
            let report = split_report(&cases, &HashSet::new(), 0);
            let [dev, test, _, blind] = &report.splits[..] else {
                panic!()
            };
            assert!(
                dev.bugs > 0 && test.bugs > 0 && dev.to < test.from,
                "{seed}: {report:?}"
            );
            assert!(
                dev.repositories
                    .iter()
                    .all(|it| !test.repositories.contains(it))
            );
            assert_eq!(
                (blind.bugs, blind.from, report.leaks.len()),
                (6, Some(54), 0)
            );
        }
    }

    #[test]
    fn one_repository_is_split_by_time_and_that_is_reported() {
        let mut cases: Vec<_> = (0..20).map(|at| case("a", at)).collect();
        let seen = HashSet::from(["a18".to_owned()]);
        assign_splits(&mut cases, &seen);
        let sizes: Vec<_> = split_report(&cases, &seen, 0)
            .splits
            .iter()
            .map(|it| it.bugs)
            .collect();
        assert_eq!(
            (sizes, kinds(&cases, &seen)),
            (vec![13, 6, 0, 1], vec![LeakKind::Repository])
        );
    }

    #[test]
    fn given_splits_stay_and_their_leaks_are_named() {
        let fix = |name| {
            diff(
                "a.py",
                "return total / len(items)",
                &format!(
                    "if not items:\n  raise ValueError('no items to take the mean of')\nreturn total / len(items) * {name}"
                ),
            )
        };
        let given = [
            ("a", 5, Split::Dev, fix("x")),
            ("b", 1, Split::Test, fix("y")),
            ("c", 9, Split::Blind, diff("a.py", "a < b", "a <= b")),
        ];
        let mut cases = given.map(|(repository, at, split, diff)| Case {
            split: Some(split),
            diff: Some(diff),
            ..case(repository, at)
        });
        let seen = HashSet::from(["c9".to_owned()]);
        assign_splits(&mut cases, &seen);
        assert_eq!(
            kinds(&cases, &seen),
            [LeakKind::Time, LeakKind::Seen, LeakKind::Duplicate]
        );
    }
}
