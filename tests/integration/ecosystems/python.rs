//! The Python adapter, with the real tools.

mod analysers;
mod declared;
mod dependencies;
mod django;
mod patched_code;
mod runners;

use std::env;
use std::process::Command;

use serde_json::Value;

use crate::support::{Edit, Home, Project, tool};

const MANIFEST: &str = r#"[project]
name = "shop"
version = "1.0"
requires-python = ">=3.11"

[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"
"#;

const PRICES: &str = "src/shop/prices.py";

/// A package in the src layout whose `total` subtracts.
const SHOP: [(&str, &str); 5] = [
    (".gitignore", ".venv/\n__pycache__/\n*.egg-info/\nbuild/\n"),
    ("pyproject.toml", MANIFEST),
    ("src/shop/__init__.py", "\n"),
    (
        PRICES,
        "def total(price: int, tax: int) -> int:\n    return price - tax\n",
    ),
    (
        "tests/test_prices.py",
        "\
from shop.prices import total


def test_tax_is_added():
    assert total(2, 2) == 4


def test_no_tax():
    assert total(2, 0) == 2
",
    ),
];

// All three leave the file's size as it was.
const FIX: Edit<'_> = (PRICES, "price - tax", "price + tax");
const NO_FIX: Edit<'_> = (PRICES, "price - tax", "price ^ tax");
const BREAKS_ANOTHER: Edit<'_> = (PRICES, "price - tax", "price * tax");

fn shop<'a>(home: &'a Home, files: &[(&str, &str)]) -> Project<'a> {
    home.repository("shop", &[&SHOP, files].concat())
}

fn isolated(level: &str) -> Home {
    let home = Home::new();
    home.settings(&format!("[sandbox]\nisolation = \"{level}\"\n"));
    home
}

/// Runs uv outside the sandbox, with the downloaded wheels as its only source.
fn uv(project: &Project<'_>, arguments: &[&str]) {
    let output = project
        .command(tool("uv/bin/uv"), arguments)
        .arg("--offline")
        .env("UV_FIND_LINKS", tool("wheels"))
        .env_remove("VIRTUAL_ENV")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// Makes a `.venv` that holds pytest and `packages`.
fn install(project: &Project<'_>, packages: &[&str]) {
    uv(project, &["venv"]);
    let command = ["pip", "install", "pytest"];
    uv(project, &[&command, packages].concat());
    // uv writes no bytecode, and nothing in the sandbox can: each run would compile pytest anew.
    let mut warm = project.command(project.path.join(".venv/bin/python"), &["-I", "-c"]);
    assert!(warm.arg("import pytest").status().unwrap().success());
}

/// What Darner detects in the repository's one package.
fn detected(project: &Project<'_>) -> Value {
    project.json(&["add"])["detection"]["packages"][0].take()
}

/// Lets `command` find tools that are kept out of the other tests' PATH.
fn add_to_path(command: &mut Command, folders: &[&str]) {
    let (_, path) = command
        .get_envs()
        .find(|(name, _)| *name == "PATH")
        .unwrap();
    let path = env::split_paths(path.unwrap());
    let mut path: Vec<_> = path.collect();
    // After the tests' own Python, which these folders must not hide.
    path.splice(1..1, folders.iter().map(|folder| tool(folder)));
    command.env("PATH", env::join_paths(path).unwrap());
}
