//! A Makefile's `test`, with runners that cannot report through a script.

use crate::support::{Edit, Home, Project, assert_verdict};

const FIX: Edit<'_> = ("sum.go", "a - b", "a + b");
/// Only the test behind the build tag notices.
const BREAKS_TAGGED: Edit<'_> = ("sum.go", "a - b", "b*b - a");

fn go_test(head: &str, name: &str, wrong: &str) -> String {
    format!(
        "{head}package sum\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc {name}(t *testing.T) {{\n\tif {wrong} {{\n\t\tt.Fatal(os.Args[0])\n\t}}\n}}\n"
    )
}

fn module<'a>(home: &'a Home, wrong: &str, files: &[(&str, &str)]) -> Project<'a> {
    let plain = go_test("", "TestAdd", wrong);
    let tagged = go_test("//go:build db\n\n", "TestZero", "Add(1, 0) != 1");
    let own = [
        ("go.mod", "module sum\n\ngo 1.19\n"),
        (
            "sum.go",
            "package sum\n\nfunc Add(a, b int) int { return a - b }\n",
        ),
        ("sum_test.go", &plain),
        ("db_test.go", &tagged),
    ];
    home.repository("sum", &[&own, files].concat())
}

#[test]
fn a_recipe_gives_the_runner_its_flags_and_variables_and_runs_only_in_the_sandbox() {
    let home = Home::new();
    let mark = home.path().join("ran");
    let makefile = format!(
        "NOW := $(shell touch {})\nexport MODE = test\ntest:\n\tgo test -tags db $(shell go list ./...)\n",
        mark.display()
    );
    let wrong = r#"Add(1, 2) != 3 || os.Getenv("MODE") != "test""#;
    let project = module(&home, wrong, &[("Makefile", &makefile)]);
    assert_verdict(
        &project.verify(&[BREAKS_TAGGED], &[]),
        "rejected",
        "TestZero",
    );
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "TestAdd");
    assert!(!mark.exists());
}

#[test]
fn a_recipe_that_cannot_be_followed_must_succeed_itself() {
    let home = Home::new();
    let files = [
        ("Makefile", "test:\n\tsh check.sh\n"),
        ("check.sh", "go test -tags db ./...\n"),
    ];
    let project = module(&home, "Add(1, 2) != 3", &files);
    assert_verdict(
        &project.verify(&[BREAKS_TAGGED], &[]),
        "unproven",
        "TestZero",
    );

    project.write("check.sh", "go test -tags db -run Zero ./...\n");
    project.commit("Leave out the outdated test");
    let error = project.error(&["fix", "--no-model"]);
    assert!(error.to_string().contains("cannot stand in"), "{error}");
}

#[test]
fn a_recipe_in_any_language_may_print_tap() {
    let home = Home::new();
    let check = "echo 1..1\n[ $(sh add.sh 1 2) = 3 ] || printf 'not '\necho ok 1 adds\n";
    let files = [
        ("Makefile", "test:\n\t@sh check.sh\n"),
        ("check.sh", check),
        ("add.sh", "echo $(($1 - $2))\n"),
    ];
    let fixed = home
        .repository("sum", &files)
        .verify(&[("add.sh", "-", "+")], &[]);
    assert_verdict(&fixed, "verified", "adds");
}

#[test]
fn a_justfile_and_a_taskfile_are_followed_without_their_programs() {
    let command = "go test -tags db ./...";
    let home = Home::new();
    let justfile = format!("test *args:\n    {command} {{{{args}}}}\n");
    let project = module(&home, "Add(1, 2) != 3", &[("justfile", &justfile)]);
    assert_verdict(
        &project.verify(&[BREAKS_TAGGED], &[]),
        "rejected",
        "TestZero",
    );

    project.git(&["rm", "justfile"]);
    project.write("Taskfile.yml", &format!("tasks:\n  test: {command}\n"));
    project.commit("Use Task");
    assert_verdict(
        &project.verify(&[BREAKS_TAGGED], &[]),
        "rejected",
        "TestZero",
    );
}

#[test]
fn a_recipe_above_the_packages_counts_though_it_cannot_be_followed() {
    let home = Home::new();
    let files = [
        ("Makefile", "test:\n\tsh check.sh\n"),
        ("check.sh", "cd api && go test -tags db ./...\n"),
    ];
    let project = module(&home, "Add(1, 2) != 3", &files);
    project.succeed("sh", &["-c", "mkdir api && git mv go.mod *.go api"]);
    project.commit("Move the module");
    let (_, old, new) = BREAKS_TAGGED;
    assert_verdict(
        &project.verify(&[("api/sum.go", old, new)], &[]),
        "unproven",
        "TestZero",
    );
}

#[test]
fn a_runner_that_starts_above_its_package_is_not_replaced() {
    let home = Home::new();
    let test =
        |check: &str| format!("from cart import add\n\ndef test_add():\n    assert {check}\n");
    let settings = "[project]\nname = 'cart'\n\n[tool.pytest.ini_options]\npythonpath = ['.']\ntestpaths = ['tests']\n";
    let files = [
        ("Makefile", "test:\n\tpytest api/tests api/slow\n"),
        ("api/pyproject.toml", settings),
        ("api/cart.py", "def add(a, b):\n    return a - b\n"),
        ("api/tests/test_sum.py", &test("add(1, 2) == 3")),
        ("api/slow/test_zero.py", &test("add(1, 0) == 1")),
    ];
    let project = home.project("cart", &files);
    let breaking = project.verify(&[("api/cart.py", "a - b", "b * b - a")], &[]);
    assert_verdict(&breaking, "rejected", "test_zero");
    let right = project.verify(&[("api/cart.py", "a - b", "a + b")], &[]);
    assert_verdict(&right, "verified", "test_sum");
}
