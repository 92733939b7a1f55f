use darner_domain::MemoryTree;

use super::*;

/// What `command` runs, or with an empty one, the tool's task for tests.
fn lines(tool: Tool, command: &str, file: (&str, &str)) -> Option<Result<Vec<String>, String>> {
    let task = Task::parse(command).unwrap_or(Task { tool, name: None });
    let declared = task.read(Files {
        tree: &MemoryTree::of(&[file, ("docs/conf.py", ""), ("src/shop/prices.py", "")]),
        package: "",
        python: "3.11",
    })?;
    let line = |step: &Step| step.runner_line("");
    Some(declared.steps.map(|it| it.iter().map(line).collect()))
}

#[track_caller]
fn assert_runs(tool: Tool, command: &str, file: (&str, &str), expected: &[&str]) {
    assert_eq!(lines(tool, command, file).unwrap().unwrap(), expected);
}

#[track_caller]
fn assert_stops_at(tool: Tool, file: (&str, &str), expected: &str) {
    assert_eq!(lines(tool, "", file).unwrap().unwrap_err(), expected);
}

#[test]
fn tox_runs_the_lines_for_this_python_with_their_substitutions() {
    let ini = "\
[base]
flags = -k 'not slow'
[testenv]
set_env =
    # For Django.
    SETTINGS = {env:SETTINGS:shop.test}
    pypy: SLOW = 1
commands =
    py{310,311}-!pypy: {envpython} -m pytest {[base]flags} \\
        --basetemp={envtmpdir} {posargs:{toxinidir}/tests}
    lint: flake8
[testenv:docs]
changedir = docs
commands = sphinx-build {toxinidir} []
";
    let pytest =
        r#"SETTINGS=shop.test python -m pytest -k 'not slow' --basetemp="$TMPDIR" ./tests"#;
    assert_runs(Tool::Tox, "", ("tox.ini", ini), &[pytest]);
    let docs = "cd docs && SETTINGS=shop.test sphinx-build ..";
    assert_runs(Tool::Tox, "tox -e docs", ("tox.ini", ini), &[docs]);

    let toml = r#"[tool.tox.env_run_base]
set_env = { A = "b c" }
commands = [["pytest", { replace = "posargs", default = ["tests"], extend = true }]]
"#;
    assert_runs(
        Tool::Tox,
        "",
        ("pyproject.toml", toml),
        &["A='b c' pytest tests"],
    );

    assert_eq!(
        lines(Tool::Tox, "", ("tox.ini", "[flake8]\nignore = E1\n")),
        None
    );
}

#[test]
fn tox_tests_the_sources_where_it_would_test_an_installed_copy() {
    let ini = |folder: &str, paths: &str| {
        format!("[testenv]\nchangedir = {folder}\ncommands = pytest {paths}\n")
    };
    let paths = "{env_site_packages_dir}/shop {tox_root}/tests";
    for folder in [".tox", "{envtmpdir}", "{toxworkdir}/run", "build"] {
        let expected = ["pytest ./src/shop ./tests"];
        assert_runs(Tool::Tox, "", ("tox.ini", &ini(folder, paths)), &expected);
    }
    for (folder, paths, part) in [
        (".tox", "../tests", "changedir = .tox"),
        (".", "{envsitepackagesdir}/other", "{envsitepackagesdir}"),
    ] {
        assert_stops_at(Tool::Tox, ("tox.ini", &ini(folder, paths)), part);
    }
}

#[test]
fn a_nox_session_is_followed_only_where_it_lists_its_commands() {
    let noxfile = r#"import nox

@nox.session
def lint(session):
    session.run("flake8")

@nox.session(
    python=["3.11"], name="tests"
)
def check(s: nox.Session) -> None:
    """Runs (all) tests."""
    s.install("-e", ".")
    s.env["A"] = "1"
    s.run(
        "pytest",  # quietly
        *(s.posargs or ["tests/unit"]),
        env={"B": "x y"},
    )
"#;
    let expected = ["A=1 B='x y' pytest tests/unit"];
    assert_runs(Tool::Nox, "", ("noxfile.py", noxfile), &expected);
    for (body, part) in [
        (
            "session.run('pytest', *flags)",
            "session.run('pytest',*flags)",
        ),
        (
            "if FAST:\n        session.run('pytest')",
            "session.run('pytest')",
        ),
        ("run_all(session)", "run_all(session)"),
    ] {
        let noxfile = format!("@nox.session\ndef tests(session):\n    {body}\n");
        assert_stops_at(Tool::Nox, ("noxfile.py", &noxfile), part);
    }
}

#[test]
fn pdm_runs_a_script_with_its_hooks_parts_and_variables() {
    let manifest = r#"[tool.pdm.scripts]
_.env = { A = "1" }
pre_test = "python generate.py"
unit = { cmd = ["pytest", "{args:tests}"], env = { B = "2" } }
test.composite = ["unit tests/unit", "mypy ."]
other.call = "shop.tests:main"
"#;
    let file = ("pyproject.toml", manifest);
    let expected = [
        "A=1 python generate.py",
        "A=1 B=2 pytest tests/unit",
        "A=1 mypy .",
    ];
    assert_runs(Tool::Pdm, "", file, &expected);
    assert_eq!(
        lines(Tool::Pdm, "pdm run other", file),
        Some(Err("other.call".to_owned()))
    );
}

#[test]
fn hatch_runs_a_script_or_its_own_test_environment() {
    let manifest = r#"[tool.hatch.envs.default]
env-vars = { A = "1" }
scripts.unit = "pytest {args:tests}"
scripts.test = ["unit -q", "coverage report"]
[tool.hatch.envs.hatch-test]
default-args = ["checks"]
extra-args = ["-v"]
"#;
    let file = ("pyproject.toml", manifest);
    assert_runs(
        Tool::Hatch,
        "",
        file,
        &["A=1 pytest -q", "A=1 coverage report"],
    );
    assert_runs(Tool::Hatch, "hatch test", file, &["pytest -v checks"]);
    assert_eq!(
        lines(Tool::Hatch, "", ("pyproject.toml", "[tool.hatch.build]\n")),
        None
    );
}
