use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use tempfile::TempDir;

/// Charges for an order of exactly 50, which should ship free.
pub(crate) const SHIPPING: (&str, &str) = (
    "shipping.py",
    "\
FREE_FROM = 50
FLAT_RATE = 5


def shipping_cost(total):
    if total > FREE_FROM:
        return 0
    return FLAT_RATE
",
);

pub(crate) const SHIPPING_TESTS: (&str, &str) = (
    "test_shipping.py",
    "\
from shipping import shipping_cost


def test_small_orders_pay():
    assert shipping_cost(49) == 5


def test_free_from_the_threshold():
    assert shipping_cost(50) == 0


def test_large_orders_ship_free():
    assert shipping_cost(51) == 0
",
);

/// A folder for everything that one test writes: Darner's data, the browser's, and projects.
pub(crate) struct Home(TempDir);

impl Home {
    pub(crate) fn new() -> Self {
        Self(TempDir::with_prefix("darner-").unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    /// A command that sees none of the developer's Darner or git settings.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("DARNER_") || text.starts_with("GIT_") {
                command.env_remove(name);
            }
        }
        for name in ["XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"] {
            command.env(name, self.path().join(name.to_lowercase()));
        }
        command
            .env("DARNER_HOME", self.path().join("data"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    /// A pytest repository with `files` in its one commit.
    pub(crate) fn project(&self, name: &str, files: &[(&str, &str)]) -> Project<'_> {
        let project = Project {
            home: self,
            path: self.path().join(name),
        };
        fs::create_dir(&project.path).unwrap();
        project.write("pytest.ini", "[pytest]\npythonpath = .\n");
        project.write(".gitignore", "__pycache__/\n.pytest_cache/\n");
        for (file, text) in files {
            project.write(file, text);
        }
        project.git(&["init", "--initial-branch=main"]);
        project.git(&["config", "user.name", "Test"]);
        project.git(&["config", "user.email", "test@example.com"]);
        project.git(&["add", "."]);
        project.git(&["commit", "--message", &format!("Start {name}")]);
        project
    }
}

pub(crate) struct Project<'a> {
    home: &'a Home,
    pub(crate) path: PathBuf,
}

impl Project<'_> {
    pub(crate) fn write(&self, file: &str, text: &str) {
        fs::write(self.path.join(file), text).unwrap();
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let output = self.run("git", arguments);
        assert!(output.status.success(), "git {arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Standard output of the command line. A negative answer is allowed; not running is not.
    pub(crate) fn darner(&self, arguments: &[&str]) -> String {
        let darner = Path::new(env!("CARGO_BIN_EXE_darner-desktop")).with_file_name("darner");
        let output = self.run(darner, arguments);
        let ran = matches!(output.status.code(), Some(0 | 1));
        assert!(ran, "darner {arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn tests_pass(&self) -> bool {
        // No bytecode is written, so none can outlive an edit.
        let output = self.run("python3", &["-B", "-m", "pytest"]);
        let ran = String::from_utf8_lossy(&output.stdout).contains("collected");
        assert!(ran, "pytest did not run: {output:?}");
        output.status.success()
    }

    fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Output {
        let mut command = self.home.command(program);
        let output = command.args(arguments).current_dir(&self.path).output();
        output.unwrap_or_else(|error| panic!("Cannot start {command:?}: {error}"))
    }
}
