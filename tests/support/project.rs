//! Real repositories for the command line's and the window's tests.

#![allow(dead_code, reason = "each test binary uses a part of it")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;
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

/// Cargo's output folder, which holds the running test and the binaries under test.
fn build_folder() -> PathBuf {
    env::current_exe()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .to_owned()
}

/// A path among the tools that `make tools` installs.
pub(crate) fn tool(path: &str) -> PathBuf {
    let found = build_folder().with_file_name("tools").join(path);
    assert!(found.exists(), "{found:?} is missing. Run `make tools`.");
    found
}

/// A folder for everything that one test writes: Darner's data, the browser's, and projects.
pub(crate) struct Home {
    folder: TempDir,
    repeats_fully: bool,
}

impl Home {
    pub(crate) fn new() -> Self {
        // On macOS the usual folder lies behind a link, and is too deep for the name of a socket.
        let parent = match cfg!(target_os = "macos") {
            true => PathBuf::from("/private/tmp"),
            false => env::temp_dir(),
        };
        let folder = TempDir::with_prefix_in("darner-", parent).unwrap();
        // As on a developer's machine, Go's standard library is compiled already.
        let caches = folder.path().join("xdg_cache_home");
        fs::create_dir(&caches).unwrap();
        std::os::unix::fs::symlink(tool("go-build"), caches.join("go-build")).unwrap();
        Self {
            folder,
            repeats_fully: false,
        }
    }

    /// Half of a proof's runs look for flakiness. Only tests that ask for it here pay for them.
    pub(crate) fn with_all_repeats() -> Self {
        Self {
            repeats_fully: true,
            ..Self::new()
        }
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A command that finds the tests' tools, and none of the developer's Darner or git settings.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("DARNER_") || text.starts_with("GIT_") || text == "CI" {
                command.env_remove(name);
            }
        }
        for name in ["XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"] {
            command.env(name, self.path().join(name.to_lowercase()));
        }
        if !self.repeats_fully {
            command.env("DARNER_REPEAT_SECONDS", "0");
        }
        let inherited = env::var_os("PATH").unwrap();
        let path = [tool("venv/bin"), tool("bin")]
            .into_iter()
            .chain(env::split_paths(&inherited));
        command
            .env("PATH", env::join_paths(path).unwrap())
            .env("DARNER_HOME", self.path().join("data"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    /// The files of Darner's own that hold `text`, one a line.
    pub(crate) fn files_with(&self, text: &str) -> String {
        let mut search = Command::new("grep");
        search
            .args(["-rlFs", "--", text])
            .arg(self.path().join("data"));
        String::from_utf8(search.output().unwrap().stdout).unwrap()
    }

    /// How many commands with `text` have run in the sandbox, by Darner's own log.
    pub(crate) fn starts_of(&self, text: &str) -> usize {
        let logs = self.path().join("data/logs").read_dir().unwrap();
        let logs =
            String::from_iter(logs.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()));
        let is_it = |line: &&str| line.contains(text) && line.contains("close");
        logs.lines().filter(is_it).count()
    }

    /// Replaces the user's own settings.
    pub(crate) fn settings(&self, text: &str) {
        fs::create_dir_all(self.path().join("data")).unwrap();
        let mut text = text.to_owned();
        if cfg!(target_os = "macos") {
            for level in ["overlay", "copy"] {
                let chosen = format!("isolation = \"{level}\"");
                text = text.replace(&chosen, "isolation = \"sandbox_exec\"");
            }
        }
        fs::write(self.path().join("data/settings.toml"), text).unwrap();
    }

    /// A folder with `files`, which git knows nothing of.
    pub(crate) fn folder(&self, name: &str, files: &[(&str, &str)]) -> Project<'_> {
        let project = Project {
            home: self,
            path: self.path().join(name),
        };
        fs::create_dir_all(&project.path).unwrap();
        for (file, text) in files {
            project.write(file, text);
        }
        project
    }

    /// A repository with `files` in its one commit.
    pub(crate) fn repository(&self, name: &str, files: &[(&str, &str)]) -> Project<'_> {
        let project = self.folder(name, files);
        project.git(&["init", "--initial-branch=main"]);
        project.git(&["config", "user.name", "Test"]);
        project.git(&["config", "user.email", "test@example.com"]);
        project.commit(&format!("Start {name}"));
        project
    }

    /// The same, set up for pytest.
    pub(crate) fn project(&self, name: &str, files: &[(&str, &str)]) -> Project<'_> {
        let setup = [
            ("pytest.ini", "[pytest]\npythonpath = .\n"),
            (".gitignore", "__pycache__/\n.pytest_cache/\n"),
        ];
        self.repository(name, &[&setup, files].concat())
    }
}

/// One change of a patch: a file, a text in it, and what replaces that. With no text to find, the
/// file is written whole; with neither text, it is deleted.
pub(crate) type Edit<'a> = (&'a str, &'a str, &'a str);

pub(crate) struct Project<'a> {
    pub(crate) home: &'a Home,
    pub(crate) path: PathBuf,
}

impl Project<'_> {
    pub(crate) fn write(&self, file: &str, text: &str) {
        let path = self.path.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path.join(file)).unwrap()
    }

    pub(crate) fn edit(&self, edits: &[Edit<'_>]) {
        for &(file, old, new) in edits {
            match (old, new) {
                ("", "") => fs::remove_file(self.path.join(file)).unwrap(),
                ("", _) => self.write(file, new),
                _ => {
                    let text = self.read(file);
                    assert!(text.contains(old), "{file} lacks {old:?}");
                    self.write(file, &text.replacen(old, new, 1));
                }
            }
        }
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        self.succeed("git", arguments).trim().to_owned()
    }

    pub(crate) fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message", message]);
    }

    /// Writes a patch against the last commit, and gives its path. The checkout is not touched.
    pub(crate) fn patch(&self, edits: &[Edit<'_>]) -> String {
        let path = TempDir::new_in(self.home.path()).unwrap().keep();
        self.git(&["clone", "--quiet", ".", path.to_str().unwrap()]);
        let clone = Project {
            home: self.home,
            path,
        };
        clone.edit(edits);
        clone.git(&["add", "--all"]);
        clone.git(&["diff", "--cached", "--output=change.diff"]);
        clone.path.join("change.diff").display().to_string()
    }

    /// The candidate that `darner verify` makes of `edits`.
    pub(crate) fn verify(&self, edits: &[Edit<'_>], flags: &[&str]) -> Value {
        self.json(&[&["verify", "--patch", &self.patch(edits)], flags].concat())
    }

    pub(crate) fn darner_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(build_folder().join("darner"), arguments);
        // Keeps it from the developer's keychain and tokens.
        let no_bus = self.home.path().join("no-bus");
        command.env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", no_bus.display()),
        );
        for name in ["GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "SENTRY_AUTH_TOKEN"] {
            command.env_remove(name);
        }
        command
    }

    /// The same, with `script` found first on the PATH under `name`.
    pub(crate) fn darner_with_program(
        &self,
        name: &str,
        script: &str,
        arguments: &[&str],
    ) -> Command {
        let programs = self.home.folder("programs", &[(name, script)]);
        programs.succeed("chmod", &["+x", name]);
        let mut command = self.darner_command(arguments);
        let path = self.succeed("printenv", &["PATH"]);
        command.env(
            "PATH",
            format!("{}:{}", programs.path.display(), path.trim_end()),
        );
        command
    }

    /// Standard output of the command line. A negative answer is allowed; not running is not.
    pub(crate) fn darner(&self, arguments: &[&str]) -> String {
        let output = self.darner_command(arguments).output().unwrap();
        let ran = matches!(output.status.code(), Some(0 | 1));
        assert!(ran, "darner {arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        answer(&mut self.darner_command(arguments), &[0, 1])
    }

    /// The error of a command that could not run.
    pub(crate) fn error(&self, arguments: &[&str]) -> Value {
        answer(&mut self.darner_command(arguments), &[2])["error"].take()
    }

    pub(crate) fn tests_pass(&self) -> bool {
        // No bytecode is written, so none can outlive an edit.
        let output = self.run("python3", &["-B", "-m", "pytest"]);
        let ran = String::from_utf8_lossy(&output.stdout).contains("collected");
        assert!(ran, "pytest did not run: {output:?}");
        output.status.success()
    }

    /// Standard output of a program that must succeed. It runs outside the sandbox.
    pub(crate) fn succeed(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> String {
        let output = self.run(program, arguments);
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Output {
        let mut command = self.command(program, arguments);
        let output = command.output();
        output.unwrap_or_else(|error| panic!("Cannot start {command:?}: {error}"))
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = self.home.command(program);
        command.args(arguments).current_dir(&self.path);
        command
    }
}

/// What a `darner` command prints with `--json`, given that it exits with one of `statuses`.
#[track_caller]
pub(crate) fn answer(command: &mut Command, statuses: &[i32]) -> Value {
    let output = command.arg("--json").output().unwrap();
    let [printed, progress] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let is_expected = output
        .status
        .code()
        .is_some_and(|code| statuses.contains(&code));
    assert!(is_expected, "{}\n{progress}\n{printed}", output.status);
    serde_json::from_str(&printed).unwrap()
}

/// Checks a candidate's verdict. `named` is data that its reason must hold, such as a test's name.
#[track_caller]
pub(crate) fn assert_verdict(candidate: &Value, verdict: &str, named: &str) {
    assert_decided(candidate, "verdict", verdict, named);
}

/// The same for the cause that stopped it, which also decides the verdict.
#[track_caller]
pub(crate) fn assert_cause(candidate: &Value, cause: &str, named: &str) {
    assert_ne!(candidate["verdict"], "verified", "{candidate:#}");
    assert_decided(candidate, "cause", cause, named);
}

#[track_caller]
fn assert_decided(candidate: &Value, field: &str, expected: &str, named: &str) {
    assert_eq!(candidate[field], expected, "{candidate:#}");
    let detail = candidate["detail"].as_str().unwrap();
    assert!(detail.contains(named), "{named:?} is not in {detail:?}");
}

/// Checks an error's code. `named` is its remedy, or a value that its text must hold.
#[track_caller]
pub(crate) fn assert_error(error: &Value, code: &str, named: &str) {
    assert_eq!(error["code"], code, "{error:#}");
    assert!(
        error.to_string().contains(named),
        "{named:?} is not in {error:#}"
    );
}

/// One gate's check of a candidate.
pub(crate) fn check<'a>(candidate: &'a Value, gate: &str) -> &'a Value {
    let checks = candidate["checks"].as_array().unwrap();
    checks.iter().find(|check| check["name"] == gate).unwrap()
}

/// Whether a process has `word` in its command line. Its id would be one of another namespace.
pub(crate) fn is_running(word: &str) -> bool {
    if cfg!(target_os = "macos") {
        let listed = Command::new("ps").args(["-Awwo", "args"]).output();
        return String::from_utf8_lossy(&listed.unwrap().stdout).contains(word);
    }
    let mut processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .any(|it| fs::read_to_string(it.path().join("cmdline")).is_ok_and(|it| it.contains(word)))
}
