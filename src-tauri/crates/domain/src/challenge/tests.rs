//! A result is written `3` for a value, `!Key` for a crash, `?Key` for a refusal and `~` for a hang.

use super::Variation::{Emptied, Huge, Near, Nonsense, OtherType, Recorded, Shorter};
use super::*;
use crate::{CandidateSource, Merit, Verdict};

type Row = (Variation, &'static str, &'static str);

fn seen(result: &str) -> Observation {
    let ending = match &result[..1] {
        "!" | "?" => CallEnding::Raises,
        "~" => CallEnding::Hangs,
        _ => CallEnding::Returns,
    };
    Observation {
        ending,
        result: result.to_owned(),
        gist: result.trim_start_matches(['!', '?']).to_owned(),
        is_refusal: result.starts_with('?'),
        place: Some(("a.py".to_owned(), 1)),
        ..Observation::default()
    }
}

/// Each recorded call starts a new seed.
fn experiments(rows: &[Row]) -> Vec<Experiment> {
    let mut seed = 0;
    let experiment = |&(variation, before, after): &Row| {
        seed += usize::from(variation == Recorded);
        Experiment {
            function: "f".to_owned(),
            seed,
            variation,
            slot: Some(Slot {
                position: "0".to_owned(),
                original: "Ada".to_owned(),
            }),
            before: seen(before),
            after: vec![seen(after)],
        }
    };
    rows.iter().map(experiment).collect()
}

fn findings(all: &[Experiment], is_sample_data: bool) -> Findings {
    let facts = PatchFacts {
        is_sample_data: &|_| is_sample_data,
        removes_a_guard: false,
    };
    Findings::of(all, &facts)
}

fn flaw(rows: &[Row]) -> Option<Flaw> {
    let found = findings(&experiments(rows), true).counterexamples;
    found.first().map(|it| it.kind)
}

const WRONG_VALUE: Row = (Recorded, "1", "2");
const CRASH: Row = (Recorded, "!Key", "2");
const LET_THROUGH: Row = (Recorded, "1", "?Bad");

#[test]
fn a_new_crash_or_hang_is_a_counterexample_unless_the_input_is_to_be_refused() {
    let with = |rows: &[Row]| flaw(&[&[WRONG_VALUE], rows].concat());
    let crash = (Near, "1", "!Key");
    assert_eq!(with(&[crash]), Some(Flaw::NewCrash));
    assert_eq!(with(&[(Huge, "1", "!Index")]), Some(Flaw::NewCrash));
    assert_eq!(with(&[(Near, "1", "~")]), Some(Flaw::NewHang));
    let read = [(Near, "5", "5"), (Nonsense, "1", "!Key")];
    assert_eq!(with(&read), Some(Flaw::NewCrash));
    for harmless in [
        &[(Near, "1", "?Key")][..],
        &[(Near, "!Type", "!Key")],
        &[(OtherType, "1", "!Type")],
        &[(Huge, "1", "!MemoryError")],
        &[(Huge, "1", "~")],
        &[crash, (Nonsense, "!Key", "!Key")],
        &[crash, (Nonsense, "1", "!Key")],
        &[crash, (Recorded, "!Key", "!Key")],
    ] {
        assert_eq!(with(harmless), None, "{harmless:?}");
    }
}

#[test]
fn a_base_that_is_wrong_throughout_does_not_vouch_for_an_empty_input() {
    let mut rows = vec![(Near, "1", "2"); 6];
    rows[0] = WRONG_VALUE;
    rows[1] = (Emptied, "0", "!Zero");
    let all = experiments(&rows);
    let found = findings(&all, false);
    assert!(found.counterexamples.is_empty() && found.lost_result.is_some());
    let unguarded = PatchFacts {
        is_sample_data: &|_| false,
        removes_a_guard: true,
    };
    assert_eq!(Findings::of(&all, &unguarded).counterexamples.len(), 1);
    rows[1].0 = Near;
    assert_eq!(flaw(&rows), Some(Flaw::NewCrash));
}

#[test]
fn each_error_is_a_counterexample_of_its_own() {
    let crashes = [
        WRONG_VALUE,
        (Near, "1", "!Key"),
        (Near, "2", "!Key"),
        (Near, "1", "!Zero"),
    ];
    assert_eq!(
        findings(&experiments(&crashes), false)
            .counterexamples
            .len(),
        2
    );
}

#[test]
fn the_same_crash_for_a_neighbour_counts_unless_that_input_is_to_be_refused() {
    let (works, again) = ((Near, "3", "3"), (Near, "!Key", "!Key"));
    assert_eq!(flaw(&[CRASH, works, again]), Some(Flaw::SameFailure));
    for harmless in [
        &[again][..],
        &[works, again, (Nonsense, "!Key", "!Key")],
        &[works, (Emptied, "!Key", "!Key")],
        &[works, (Near, "!Key", "?Key")],
        &[works, (Near, "!Type", "!Type")],
    ] {
        assert_eq!(flaw(&[&[CRASH], harmless].concat()), None, "{harmless:?}");
    }
    let refused = [
        (Recorded, "!ValueError", "2"),
        works,
        (Near, "!ValueError", "!ValueError"),
    ];
    assert_eq!(flaw(&refused), None);
    let mut elsewhere = experiments(&[CRASH, again, works]);
    elsewhere[1].before.place = Some(("a.py".to_owned(), 2));
    assert!(findings(&elsewhere, true).counterexamples.is_empty());
}

#[test]
fn an_argument_that_is_still_changed_is_the_same_failure() {
    let mut all = experiments(&[(Recorded, "1", "1"), (Near, "2", "2")]);
    let changed = |it: &mut Observation| {
        (it.changes_an_argument, it.state) = (true, "[]".to_owned());
        it.result += ", and leaves argument 1 as []";
    };
    all.iter_mut().for_each(|it| changed(&mut it.before));
    assert!(findings(&all, true).counterexamples.is_empty());
    changed(&mut all[1].after[0]);
    assert_eq!(
        findings(&all, true).counterexamples[0].kind,
        Flaw::SameFailure
    );
}

#[test]
fn a_fix_for_a_missing_refusal_must_not_lose_one() {
    let lost = (Near, "?Bad", "1");
    assert_eq!(flaw(&[LET_THROUGH, lost]), Some(Flaw::SameFailure));
    assert_eq!(flaw(&[LET_THROUGH, lost, (Recorded, "?Bad", "3")]), None);
    assert_eq!(flaw(&[WRONG_VALUE, lost]), None);
}

#[test]
fn a_special_case_is_a_value_that_the_base_ignores_and_the_patch_alone_singles_out() {
    let mut rows = vec![(Near, "1", "1"); 5];
    rows[0] = WRONG_VALUE;
    assert_eq!(flaw(&rows), Some(Flaw::SpecialCase));
    let known = findings(&experiments(&rows), false);
    assert!(known.counterexamples.is_empty());
    for other in [(Near, "2", "2"), (Near, "1", "2")] {
        assert_eq!(flaw(&[&rows[..], &[other]].concat()), None);
    }
}

#[test]
fn a_later_correction_counts_only_with_a_sign_that_the_value_is_wrong() {
    let found = |calls: &[(&str, &str, bool)]| {
        let mut all = experiments(&[WRONG_VALUE]);
        let inner = |caller_value: &str| {
            let call = |&(caller, callee, is_forwarded): &(&str, &str, bool)| InnerCall {
                caller: caller.to_owned(),
                callee: callee.to_owned(),
                value: "1".to_owned(),
                caller_value: Some(caller_value.to_owned()),
                is_forwarded,
                is_inherited: callee.starts_with("Base."),
            };
            calls.iter().map(call).collect()
        };
        (all[0].before.inner, all[0].after[0].inner) = (inner("1"), inner("2"));
        let found = findings(&all, true);
        (found.counterexamples.len(), found.doubts.len())
    };
    assert_eq!(found(&[("Token.decode", "Codec.decode", true)]), (1, 0));
    assert_eq!(found(&[("Order.total", "Cart.total", false)]), (0, 1));
    assert_eq!(found(&[("price_with_tax", "price", true)]), (0, 1));
    assert_eq!(found(&[("decode", "decode_all", true)]), (1, 0));
    assert_eq!(
        found(&[("show", "find", false), ("send", "find", false)]),
        (1, 0)
    );
    assert_eq!(found(&[("decode", "decode_all", false)]), (0, 1));
    assert_eq!(found(&[("show", "find", true)]), (0, 1));
    assert_eq!(found(&[("Token.decode", "Base.decode", true)]), (0, 0));
}

#[test]
fn a_fix_for_a_crash_is_doubted_if_it_changes_other_results_or_skips_an_item() {
    let doubts = |rows: &[Row]| findings(&experiments(rows), true).doubts.len();
    let others = [(Recorded, "5", "5"), (Near, "6", "7")];
    assert_eq!(doubts(&[CRASH, others[0], others[1]]), 1);
    assert_eq!(doubts(&[WRONG_VALUE, others[0], others[1]]), 0);
    assert_eq!(doubts(&[CRASH, (Shorter, "2", "2")]), 1);
    assert_eq!(doubts(&[CRASH, (Shorter, "3", "3")]), 0);
}

#[test]
fn the_table_starts_with_the_surprise_and_ends_with_the_defect() {
    let mut rows = vec![WRONG_VALUE, (Near, "3", "4"), (Recorded, "5", "5")];
    rows.extend([(Near, "5", "5"); 7]);
    assert!(Challenge::of(&experiments(&rows)).is_contained);
    let mostly_changed = [&rows[..], &[(Near, "3", "4"); 9]].concat();
    assert!(!Challenge::of(&experiments(&mostly_changed)).is_contained);
    rows.extend([(Near, "6", "7"), (Near, "6", "7"), (Near, "8", "?Bad")]);
    let table = Challenge::of(&experiments(&rows));
    let after = Vec::from_iter(table.behaviour.iter().map(|it| it.after.as_str()));
    assert_eq!(after, ["?Bad", "7", "4", "2"]);
    assert_eq!((table.changed, table.unchanged), (5, 8));
    assert!(!table.is_contained);
}

#[test]
fn high_confidence_needs_independent_evidence_and_no_open_doubt() {
    type Change = fn(&mut Challenge, &mut Merit, &mut bool);
    let level = |changes: &[Change], source| {
        let (mut challenge, mut merit, mut has_rival) = Default::default();
        let varied: Change = |it, _, _| it.unchanged = 20;
        for change in [varied].iter().chain(changes) {
            change(&mut challenge, &mut merit, &mut has_rival);
        }
        Confidence::of(&Grounds {
            verdict: Verdict::Verified,
            source,
            merit: &merit,
            challenge: Some(&challenge),
            has_rival,
            was_reverted: false,
        })
        .level
    };
    let examined: Change = |it, _, _| {
        let example = HeldExample {
            id: String::new(),
            input: String::new(),
            expected: String::new(),
            is_mended: true,
        };
        it.examples = vec![example; 4];
    };
    let none_mended: Change = |it, _, _| it.examples.iter_mut().for_each(|it| it.is_mended = false);
    let pinned: Change = |it, _, _| it.is_pinned = true;
    let contained: Change = |it, _, _| it.is_contained = true;
    let doubted: Change = |it, _, _| it.doubts.push(String::new());
    let fitted: Change = |it, _, _| it.doubt_about_a_value = Some(0);
    let chosen: Change = |_, it, _| it.is_chosen = true;
    let wide: Change = |it, _, _| it.changed = 21;
    let unvaried: Change = |it, _, _| it.unchanged = 0;
    let blind: Change = |_, it, _| it.blind_edits = 100;
    let demoted: Change = |_, it, _| it.is_demoted = true;
    let seconded: Change = |_, it, _| it.is_seconded = true;
    let rivalled: Change = |_, _, it| *it = true;
    for (changes, expected) in [
        (&[][..], Level::Medium),
        (&[contained], Level::Medium),
        (&[demoted], Level::Low),
        (&[pinned], Level::High),
        (&[seconded], Level::High),
        (&[examined, doubted, blind, unvaried], Level::High),
        (&[examined, none_mended], Level::Medium),
        (&[examined, rivalled], Level::Medium),
        (&[pinned, blind], Level::Medium),
        (&[pinned, unvaried], Level::Medium),
        (&[blind], Level::Low),
        (&[doubted, fitted], Level::Low),
        (&[doubted, fitted, chosen], Level::Medium),
        (&[doubted, doubted, fitted, chosen], Level::Low),
        (&[wide], Level::Low),
        (&[wide, pinned], Level::High),
        (&[doubted, contained], Level::Low),
    ] {
        assert_eq!(level(changes, CandidateSource::Template), expected);
    }
    assert_eq!(level(&[wide], CandidateSource::Model), Level::Medium);
    assert_eq!(level(&[unvaried], CandidateSource::Tool), Level::High);
}

/// Three inputs, `a`, `b` and `c`, crash in one way.
fn three_crashes() -> Challenge {
    let crash = (Near, "1", "!Key");
    let mut all = experiments(&[WRONG_VALUE, crash, crash, crash]);
    for (it, input) in all[1..].iter_mut().zip(["a", "b", "c"]) {
        it.after[0].input = input.to_owned();
    }
    Challenge {
        counterexamples: findings(&all, true).counterexamples,
        ..Challenge::default()
    }
}

fn inputs(found: &[Counterexample]) -> String {
    let all = found.iter().flat_map(Counterexample::all);
    all.map(|it| it.input.as_str()).collect()
}

#[test]
fn lifting_one_input_leaves_the_others_that_crash_in_the_same_way() {
    let found = three_crashes().counterexamples;
    assert_eq!((found.len(), inputs(&found)), (1, "abc".to_owned()));
    let left = found[0].filtered(|it| it.id != found[0].id);
    assert_eq!(inputs(left.as_slice()), "bc");
}

#[test]
fn an_earlier_counterexample_stands_until_it_is_lifted_or_its_input_gives_another_result() {
    let earlier = three_crashes();
    let standing = |lifted: &[&Counterexample], results: &[(&str, &str)]| {
        let retrial = Retrial {
            lifted: lifted.iter().map(|it| it.id.clone()).collect(),
            results: results
                .iter()
                .map(|it| (it.0.into(), it.1.into()))
                .collect(),
        };
        let mut new = Challenge::default();
        new.keep_counterexamples(&earlier, &retrial);
        inputs(&new.counterexamples)
    };
    let first = &earlier.counterexamples[0];
    assert_eq!(standing(&[], &[("other", "1")]), "abc");
    assert_eq!(standing(&[], &[("a", "1"), ("b", "!Key")]), "bc");
    assert_eq!(standing(&[first], &[("b", "1"), ("c", "1")]), "");

    let mut found_again = three_crashes();
    found_again.keep_counterexamples(&earlier, &Retrial::default());
    assert_eq!(found_again, earlier);
}

#[test]
fn the_table_blames_no_input_for_what_another_case_of_its_test_did() {
    let mut all = experiments(&[CRASH, (Near, "!Key", "3")]);
    assert_eq!(Challenge::of(&all).behaviour.len(), 2);
    all[1].before.may_be_of_another_case = true;
    assert_eq!(Challenge::of(&all).behaviour.len(), 1);
}
