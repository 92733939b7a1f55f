use darner_domain::{Frame, MemoryTree, Variable};
use darner_syntax::Surroundings;
use serde_json::json;

use super::*;

fn crash(path: &str, lines: &[u32], message: &str, variables: Value) -> Failure {
    let frame = |line: &u32| Frame {
        file: path.to_owned(),
        line: *line,
        function: None,
    };
    let variable = |(name, value): (&String, &Value)| Variable {
        frame: lines.len() - 1,
        name: name.clone(),
        value: value.clone(),
    };
    Failure {
        message: message.to_owned(),
        frames: lines.iter().map(frame).collect(),
        variables: variables
            .as_object()
            .into_iter()
            .flatten()
            .map(variable)
            .collect(),
        ..Failure::default()
    }
}

/// The attempts, and last the draft.
fn calls(code: &str, crash: &Failure) -> Vec<String> {
    let tree = MemoryTree::of(&[(&crash.frames[0].file, code)]);
    let around = Surroundings {
        tree: &tree,
        package: "",
        neighbour: None,
    };
    let all = crash_calls(crash, &tree, &|_| true);
    let attempts = all
        .iter()
        .flat_map(|it| it.attempts.iter().map(move |arguments| (it, arguments)));
    let draft = best_draft(&all).map(|it| (it, &it.draft));
    let written =
        |(it, arguments): (&CrashCalls, &Arguments)| it.callee.call(&around, arguments).call;
    attempts.chain(draft).map(written).collect()
}

#[test]
fn recorded_values_are_tried_without_what_the_code_does_not_know() {
    let code = "def fee(loan, *, days, rate=2):\n    return FEES[loan['kind']] * days, loan['by'], loan['card']\n";
    let loan =
        json!({"kind": "film", "by": "Ada K 7", "card": "[REDACTED-CARD-1]", "street": "Elm"});
    let crash = crash(
        "a.py",
        &[2],
        "KeyError: 'film'",
        json!({"loan": loan, "days": 4711}),
    );
    let calls = calls(code, &crash);
    assert!(calls[0].ends_with("}, days=1)"), "{calls:?}");
    for (part, is_kept) in [
        ("\"film\"", true),
        ("\"xxx x 1\"", true),
        ("Ada", false),
        ("street", false),
    ] {
        assert_eq!(calls[0].contains(part), is_kept, "{part}");
    }
    assert!(calls.iter().all(|it| {
        ["REDACTED", "Ada", "Elm", "4711"]
            .iter()
            .all(|private| !it.contains(private))
    }));
}

#[test]
fn guesses_fit_the_use_and_the_type_of_each_parameter() {
    #[rustfmt::skip]
    let cases = [
        ("a.py", "def fee(kind, days): return FEES[kind] * days", "KeyError: 'film'", r#"fee("film", 1)"#),
        ("a.py", "def due(loans): return [it['day'] for it in loans]", "KeyError: 'day'", "due([{}])"),
        ("a.py", "async def mean(all: list[int] | None): pass", "", "run(mean(None))"),
        ("a.py", "class Desk:\n def __init__(self, n: int): pass\n def lend(self): pass", "", "Desk(0).lend()"),
        ("a.js", "exports.due = async loan => loan.by.name", "properties of null", r#"await due({"by": null})"#),
        ("a.ts", "export function due(n: number, { by }: Loan, x?: 1) {}", "", "due(1, {} as never)"),
        ("a.go", "package a\nfunc (d *Desk) Fee(a, b int, c []string) {}", "", r#"new(Desk).Fee(1, 0, []string{"a"})"#),
        ("A.java", "class A { static int fee(final List<Long> a, String b) { } }", "", r#"A.fee(java.util.Arrays.asList(1L), null);"#),
        ("a.rs", "fn fee<'a>(a: &'a [u8], b: Option<&str>) {}", "", r#"super::fee(&[], Some("a"));"#),
    ];
    for (path, code, message, call) in cases {
        let line = code.lines().count() as u32;
        let calls = calls(code, &crash(path, &[line], message, Value::Null));
        assert!(
            calls.iter().any(|it| it == call),
            "{call} is not among {calls:?}"
        );
    }
}

#[test]
fn what_plain_data_cannot_call_is_only_drafted() {
    for (path, code, draft) in [
        ("a.py", "def fee(desk: Desk, days=1): pass", "fee(desk)"),
        ("a.js", "function hidden(a) {}", "hidden(a)"),
        (
            "A.java",
            "class A { private void fee(int a) { } }",
            "new A().fee(a);",
        ),
        ("a.rs", "fn fee(desk: &Desk) {}", "super::fee(desk);"),
    ] {
        assert_eq!(calls(code, &crash(path, &[1], "", Value::Null)), [draft]);
    }
}

#[test]
fn a_refusal_is_repeated_only_through_a_caller_whose_values_are_known() {
    let code =
        "def fee(days):\n    raise ValueError(days)\n\ndef renew(days):\n    fee(days - 1)\n";
    assert_eq!(
        calls(code, &crash("a.py", &[2, 5], "", Value::Null)),
        ["fee(days)"]
    );
    assert_eq!(
        calls(code, &crash("a.py", &[2, 5], "", json!({"days": 0})))[0],
        "renew(0)"
    );
}

#[test]
fn only_arguments_are_kept_of_the_variables() {
    let mut crash = crash("a.py", &[1], "", json!({"days": 3, "reader": "Ada"}));
    keep_only_arguments(
        &mut crash,
        &MemoryTree::of(&[("a.py", "def fee(days): pass")]),
    );
    assert_eq!(
        Vec::from_iter(crash.variables.iter().map(|it| &it.name)),
        ["days"]
    );
}
