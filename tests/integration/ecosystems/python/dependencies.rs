//! Environments of uv and Poetry, `darner prepare`, and lock files.

use std::process::Command;

use serde_json::Value;

use super::{FIX, MANIFEST, detected, install, isolated, shop, uv};
use crate::support::{Home, Project, answer, assert_verdict, tool};

const NEEDS_SIX: (&str, &str) = ("src/shop/__init__.py", "import six\n");

fn with_dependencies(tables: &str) -> String {
    MANIFEST.replace(
        "\n[build",
        &format!("dependencies = ['six']\n\n{tables}\n[build"),
    )
}

/// `darner prepare` with uv and Poetry on PATH, and the downloaded wheels at hand.
fn prepare_command(project: &Project<'_>) -> Command {
    let mut command = project.darner_command(&["prepare"]);
    super::add_to_path(&mut command, &["uv/bin", "poetry/bin"]);
    command
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", tool("wheels"))
        .env("UV_FIND_LINKS", tool("wheels"));
    command
}

fn prepare(project: &Project<'_>) {
    answer(&mut prepare_command(project), &[0]);
    assert_eq!(
        project.git(&["status", "--porcelain", "--ignored", "src"]),
        ""
    );
}

fn notes(project: &Project<'_>) -> Value {
    detected(project)["notes"].take()
}

#[test]
fn pip_prepares_requirements_files_extras_and_groups() {
    let manifest = format!(
        "{MANIFEST}
[project.optional-dependencies]
test = ['execnet']
docs = ['no-such-package']

[dependency-groups]
test = [{{include-group = 'base'}}]
base = ['setuptools>=80']
"
    );
    let conftest = "import execnet, setuptools\nassert int(setuptools.__version__[:2]) >= 80\n";
    let home = isolated("copy");
    let project = shop(
        &home,
        &[
            ("pyproject.toml", &manifest),
            ("requirements/test.txt", "six==1.17.0\n"),
            ("tests/conftest.py", conftest),
            NEEDS_SIX,
        ],
    );
    let error = project.error(&["verify", "--patch", &project.patch(&[FIX])]);
    assert!(error.to_string().contains("darner prepare"), "{error}");

    prepare(&project);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
}

#[test]
fn uv_prepares_from_its_lock_file_until_the_user_has_an_environment() {
    let manifest = with_dependencies(
        "[dependency-groups]\ntests = ['pytest']\n[tool.uv]\nenvironments = ['os_name == \"posix\" and sys_platform != \"win32\"']\n",
    );
    let home = Home::new();
    let project = shop(&home, &[("pyproject.toml", &manifest), NEEDS_SIX]);
    uv(&project, &["lock"]);
    project.commit("Lock");

    prepare(&project);
    assert!(!project.path.join(".venv").exists());
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");

    uv(&project, &["sync", "--group", "tests"]);
    assert_eq!(
        detected(&project)["test_command"],
        ".venv/bin/python -m pytest"
    );
    assert_eq!(notes(&project), Value::Array(Vec::new()));

    project.edit(&[("uv.lock", "version = \"1.17.0\"", "version = \"1.16.0\"")]);
    let note = notes(&project).to_string();
    assert!(
        note.contains("uv.lock: six 1.17.0 (locked: 1.16.0)"),
        "{note}"
    );
}

#[test]
fn a_proof_says_when_the_environment_differs_from_the_pins() {
    let home = Home::new();
    let project = shop(&home, &[("requirements.txt", "Six==1.16\n")]);
    install(&project, &["six"]);

    let candidate = project.verify(&[FIX], &[]);
    assert_verdict(&candidate, "verified", "");
    let note = "requirements.txt: six 1.17.0 (locked: 1.16)";
    assert!(candidate.to_string().contains(note), "{candidate:#}");
}

#[test]
fn a_failed_preparation_names_the_cause() {
    let home = Home::new();
    let manifest = with_dependencies("");
    let project = shop(
        &home,
        &[("pyproject.toml", &manifest), ("uv.lock", "not a lock")],
    );

    let error = answer(&mut prepare_command(&project), &[2]);
    let message = error["error"]["message"].as_str().unwrap();
    assert!(message.contains("uv.lock"), "{message}");
}

/// Poetry takes no folder of wheels as a source, so this one needs the package index.
#[test]
fn poetry_prepares_and_its_own_environment_is_found() {
    let manifest = "\
[tool.poetry]
name = 'Shop'
version = '1.0'
packages = [{include = 'shop', from = 'src'}]

[tool.poetry.dependencies]
python = '^3.11'
six = '1.17.0'

[tool.poetry.group.test]
optional = true
dependencies = {pytest = '9.2.0'}
";
    let home = Home::new();
    let project = shop(&home, &[("pyproject.toml", manifest), NEEDS_SIX]);
    let output = project
        .command(tool("poetry/bin/poetry"), &["install", "--with=test"])
        .env("POETRY_KEYRING_ENABLED", "false")
        .env_remove("VIRTUAL_ENV")
        .env_remove("CONDA_PREFIX")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    project.commit("Lock");

    assert_eq!(
        detected(&project)["test_command"],
        "poetry run python -m pytest"
    );
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");

    std::fs::remove_dir_all(home.path().join("xdg_cache_home/pypoetry")).unwrap();
    prepare(&project);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
}
