//! What a toolchain adapter can do in the sandbox.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use darner_domain::{Cancel, Error, Failure, Result, content_id};
use darner_git::Tree;
use darner_intake::plain_text;
use darner_process::{Patience, Stop};
use globset::{GlobBuilder, GlobMatcher};

use crate::attendant::GAVE_UP;
use crate::command::{Command, Finished};
use crate::isolation::{Access, Launch, Mount};
use crate::needs::Needs;
use crate::workspace::Workspace;
use crate::{certificates, host};

/// Older versions of macOS lack `C.UTF-8`.
const LOCALE: &str = match cfg!(target_os = "macos") {
    true => "en_US.UTF-8",
    false => "C.UTF-8",
};
const HOMEBREW: Option<&str> = match cfg!(target_os = "macos") {
    true => Some("/opt/homebrew/bin"),
    false => None,
};
const SYSTEM_PATH: [&str; 6] = [
    "/usr/local/sbin",
    "/usr/local/bin",
    "/usr/sbin",
    "/usr/bin",
    "/sbin",
    "/bin",
];

/// Runs commands in one package's folder, under one time limit, and keeps their log.
pub struct Shell<'a> {
    workspace: &'a Workspace,
    /// Empty for the root, or else with a trailing slash.
    package: &'a str,
    needs: &'a Needs,
    cancel: &'a Cancel,
    allowed: Duration,
    deadline: Instant,
    /// Set only while fetching dependencies: the one folder that keeps what is written.
    fetching_into: Option<&'a Path>,
    /// Set for every command.
    variable: Option<(&'static str, String)>,
    has_services: bool,
    /// Files and folders of the checkout that are shown empty.
    hidden: RefCell<Vec<String>>,
    log: RefCell<String>,
    /// Why the attendant did not run a command.
    unattended: RefCell<Option<String>>,
    stopped: Cell<Option<Stop>>,
    patience: Option<Duration>,
    time_to_measure: Cell<Option<Duration>>,
    longest_silence: Cell<Option<Duration>>,
    /// Processes that were ended for a hang, and that no adapter has blamed on a test.
    stalls: Cell<usize>,
}

impl<'a> Shell<'a> {
    pub fn new(
        workspace: &'a Workspace,
        package: &'a str,
        needs: &'a Needs,
        allowed: Duration,
        cancel: &'a Cancel,
    ) -> Self {
        Self {
            workspace,
            package,
            needs,
            cancel,
            allowed,
            deadline: Instant::now() + allowed,
            fetching_into: None,
            variable: None,
            has_services: true,
            hidden: RefCell::default(),
            log: RefCell::default(),
            unattended: RefCell::default(),
            stopped: Cell::default(),
            patience: None,
            time_to_measure: Cell::default(),
            longest_silence: Cell::default(),
            stalls: Cell::default(),
        }
    }

    pub fn fetching_into(mut self, folder: &'a Path) -> Self {
        self.fetching_into = Some(folder);
        self.without_services()
    }

    pub fn with_patience(mut self, patience: Option<Duration>) -> Self {
        self.patience = patience;
        self
    }

    /// How long one test may compute before it is stopped as a hang.
    pub fn patience(&self) -> Option<Duration> {
        self.patience
    }

    /// Lets a run of the suite also measure each test's lines, during its first `time`.
    pub fn measure_for(&self, time: Duration) {
        self.time_to_measure.set(Some(time));
    }

    pub fn time_to_measure(&self) -> Option<Duration> {
        self.time_to_measure.get()
    }

    /// Stops each later command that computes for so long without printing. That counts as a stall.
    pub fn limit_silence(&self, longest: Option<Duration>) {
        self.longest_silence.set(longest);
    }

    /// Says that the report names the tests of so many processes that were ended.
    pub fn explain_stalls(&self, count: usize) {
        self.stalls.set(self.stalls.get().saturating_sub(count));
    }

    pub fn unexplained_stalls(&self) -> usize {
        self.stalls.get()
    }

    pub fn without_services(mut self) -> Self {
        self.has_services = false;
        self
    }

    /// From later commands.
    pub fn hide(&self, paths: &[String]) {
        self.hidden.borrow_mut().extend_from_slice(paths);
    }

    pub fn with_variable(mut self, name: &'static str, value: String) -> Self {
        self.variable = Some((name, value));
        self
    }

    pub fn run(&self, command: Command) -> Result<Finished> {
        let shared = self.workspace.shared();
        let mut mounts = self.workspace.mounts()?;
        mounts.extend(
            self.fetching_into
                .map(|folder| Mount::new(folder, folder, Access::Write)),
        );
        let line = command.line();
        let hidden = self.hidden.borrow();
        mounts.retain(|mount| {
            !hidden
                .iter()
                .any(|it| mount.at.starts_with(self.root().join(it)))
        });
        mounts.extend(hidden.iter().filter_map(|it| self.workspace.hiding(it)));
        mounts.extend(hidden.is_empty().then(|| self.workspace.compiled_mount()));
        let mut argv = self.with_declared_variables(&command);
        self.workspace.name_stand_ins(&mut argv);
        let env = self.environment(command.env);
        if self.fetching_into.is_some() {
            let files = certificates::named_in(&env).into_iter();
            mounts.extend(files.map(|it| Mount::new(&it, &it, Access::Read)));
        }
        if self.fetching_into.is_none()
            && let Some((attendant, needed)) = self.workspace.attended(self.has_services)?
        {
            argv.splice(..0, attendant);
            mounts.extend(needed);
        }
        let is_in_a_test = command.is_in_a_test;
        let patience = is_in_a_test.map_or(self.longest_silence.get(), |_| {
            self.patience.map(|it| it.max(command.least_patience))
        });
        let launch = Launch {
            name: line.clone(),
            env,
            argv,
            ports: shared.policy.ports.clone(),
            loopback: shared.policy.loopback,
            has_services: !shared.services.is_empty(),
            avoids_root: !shared.services.is_empty(),
            folder: self.folder(),
            mounts,
            network: shared.policy.network || self.fetching_into.is_some(),
            capture: command.capture,
            deadline: self.deadline,
            patience: patience.map(|time| Patience { time, is_in_a_test }),
        };
        let exit = shared.sandbox.run(&launch, self.cancel)?;
        self.stopped.set(self.stopped.get().or(exit.stopped));
        self.stalls.set(self.stalls.get() + exit.stalls);
        let output = self.without_passed_values(plain_text(&exit.output));
        if exit.status.code() == Some(GAVE_UP.0.into())
            && let Some(start) = output.rfind(GAVE_UP.1)
        {
            self.unattended
                .replace(Some(output[start..].trim().to_owned()));
        }
        self.note(&format!("$ {line}\n{output}"));
        Ok(Finished {
            code: exit.status.code().filter(|_| exit.stopped.is_none()),
            output,
            captured: self.text(&exit.captured),
        })
    }

    fn with_declared_variables(&self, command: &Command) -> Vec<String> {
        let declared = self.needs.declared.iter();
        let mut argv: Vec<_> = declared
            .filter(|(name, _)| !command.env.contains_key(*name))
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        argv.splice(..0, (!argv.is_empty()).then(|| "env".to_owned()));
        [argv, command.argv.clone()].concat()
    }

    fn environment(&self, own: BTreeMap<String, String>) -> BTreeMap<String, String> {
        let shared = self.workspace.shared();
        let (home, temp) = self.workspace.home_and_temp();
        let folders = self
            .needs
            .path
            .iter()
            .chain(&shared.needs.path)
            .map(|folder| folder.to_string_lossy());
        let system = HOMEBREW.into_iter().chain(SYSTEM_PATH).map(Into::into);
        let path: Vec<_> = folders.chain(system).collect();
        let mut env: BTreeMap<String, String> = [
            ("PATH", path.join(":")),
            ("HOME", home.display().to_string()),
            ("TMPDIR", temp.display().to_string()),
            ("LANG", LOCALE.to_owned()),
        ]
        .map(|(name, value)| (name.to_owned(), value))
        .into();
        env.extend(shared.needs.env.clone());
        env.extend(
            self.variable
                .iter()
                .map(|(name, value)| ((*name).to_owned(), value.clone())),
        );
        env.extend(self.needs.env.clone());
        let caches = shared.needs.cache_variables.iter();
        env.extend(caches.map(|(variable, name)| (variable.clone(), self.cache(name))));
        env.extend(self.passed_variables());
        self.workspace.move_tool_homes(&mut env);
        env.extend(own);
        env
    }

    fn passed_variables(&self) -> impl Iterator<Item = (String, String)> {
        let shared = self.workspace.shared();
        shared.policy.env.iter().filter_map(|name| {
            let withheld = || shared.needs.withheld.get(name).cloned();
            Some((name.clone(), std::env::var(name).ok().or_else(withheld)?))
        })
    }

    /// A variable that the user passed in may be a password in a form that no pattern knows.
    fn without_passed_values(&self, text: String) -> String {
        let long_values = self
            .passed_variables()
            .filter(|(_, value)| value.len() >= 8);
        long_values.fold(text, |text, (name, value)| {
            text.replace(&value, &format!("${name}"))
        })
    }

    fn text(&self, bytes: &[u8]) -> String {
        self.without_passed_values(String::from_utf8_lossy(bytes).into_owned())
    }

    /// The tree that commands see.
    pub fn tree(&self) -> &Tree {
        self.workspace.tree()
    }

    /// The repository's root, as commands see it.
    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// The package's folder, in which commands start.
    pub fn folder(&self) -> PathBuf {
        host::normalized(&self.root().join(self.package))
    }

    /// Where commands see the cache `name`, if it has no place in the tree.
    pub fn cache(&self, name: &str) -> String {
        self.workspace
            .seen(&format!("{}/{name}", self.workspace.caches()))
            .display()
            .to_string()
    }

    /// Where commands may keep compiled code until Darner ends. Only those of the base can write there.
    pub fn compiled_folder(&self) -> String {
        self.workspace.compiled_mount().at.display().to_string()
    }

    /// Makes a read-only file for commands, and gives its path.
    pub fn provide(&self, name: &str, content: impl AsRef<[u8]>) -> Result<String> {
        Ok(self
            .workspace
            .provide(name, content.as_ref())?
            .display()
            .to_string())
    }

    /// Keeps all that later commands build out of the caches that proofs use.
    pub fn detach_caches(&self) -> Result<()> {
        self.workspace.detach_caches()
    }

    /// Gives files of the repository other contents, for this shell's commands alone.
    pub fn overwrite(&self, files: &[(String, Vec<u8>)]) -> Result<()> {
        self.detach_caches()?;
        let parts = files
            .iter()
            .flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
        let folder = format!("overwritten/{}", content_id(parts));
        for (path, bytes) in files {
            self.provide(&format!("{folder}/{path}"), bytes)?;
        }
        if !files.is_empty() {
            // Copied from inside the sandbox, where no link in the tree leads anywhere that matters.
            let from = format!("{}/{folder}/.", self.workspace.seen("given").display());
            self.run(Command::new([
                "cp",
                "-R",
                &from,
                &self.root().to_string_lossy(),
            ]))?;
        }
        Ok(())
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn check_cancel(&self) -> Result<()> {
        self.cancel.check()
    }

    /// The path at which a command should write the report `name`.
    pub fn report_path(&self, name: &str) -> String {
        self.workspace.seen("out").join(name).display().to_string()
    }

    /// Reads and removes the reports whose names match `glob`.
    pub fn take_reports(&self, glob: &str) -> Result<Vec<String>> {
        let reports = self.workspace.take_reports(&matcher(glob)?)?;
        Ok(reports.iter().map(|(_, bytes)| self.text(bytes)).collect())
    }

    /// Reads and removes the files that commands wrote into the package and that match `glob`.
    /// Each comes with its path in the repository.
    pub fn take_written(&self, glob: &str) -> Result<Vec<(String, String)>> {
        let pattern = matcher(&format!(
            "{}{}",
            globset::escape(self.package),
            glob.trim_start_matches("./")
        ))?;
        let written = self.workspace.take_written(&pattern)?;
        Ok(written
            .into_iter()
            .map(|(path, bytes)| (path, self.text(&bytes)))
            .collect())
    }

    /// A path that a tool printed, made relative to the repository's root. It stays absolute if it
    /// lies outside, or among the installed dependencies.
    pub fn relative(&self, printed: &str) -> String {
        let absolute = host::normalized(&self.folder().join(printed));
        let installed = &self.workspace.shared().needs.installed;
        match absolute.strip_prefix(self.root()) {
            Ok(inside) if !installed.iter().any(|item| inside.starts_with(&item.at)) => {
                inside.display().to_string()
            }
            _ => absolute.display().to_string(),
        }
    }

    /// Applies `relative` to every path of a failure. One that has no place of its own gets that
    /// of its innermost frame in the repository.
    pub fn localize(&self, mut failure: Failure) -> Failure {
        failure.file = failure.file.map(|file| self.relative(&file));
        for frame in &mut failure.frames {
            frame.file = self.relative(&frame.file);
        }
        let is_ours = |file: &String| !file.starts_with('/');
        if !failure.file.as_ref().is_some_and(is_ours)
            && let Some(frame) = failure.frames.iter().find(|frame| is_ours(&frame.file))
        {
            (failure.file, failure.line) = (Some(frame.file.clone()), Some(frame.line));
        }
        failure
    }

    /// Adds to the log.
    pub fn note(&self, text: &str) {
        let mut log = self.log.borrow_mut();
        log.push_str(text.trim_end());
        log.push('\n');
    }

    /// Which limit a command passed, or why one could not start.
    pub fn stopped(&self) -> Option<String> {
        if let Some(reason) = &*self.unattended.borrow() {
            return Some(darner_redact::redact(reason));
        }
        Some(match self.stopped.get()? {
            Stop::Time => format!("Stopped at the time limit of {} s.", self.allowed.as_secs()),
            Stop::Memory => "Stopped at the memory limit.".to_owned(),
            Stop::Processes => "Stopped at the limit on processes.".to_owned(),
            Stop::Output => "Stopped at the limit on output.".to_owned(),
        })
    }

    pub fn into_log(self) -> String {
        if let Some(reason) = self.stopped() {
            self.note(&reason);
        }
        self.log.into_inner()
    }
}

fn matcher(glob: &str) -> Result<GlobMatcher> {
    let built = GlobBuilder::new(glob)
        .literal_separator(true)
        .build()
        .map_err(|error| {
            Error::bad_input(format!("{error}."), "Correct the pattern in darner.toml.")
        })?;
    Ok(built.compile_matcher())
}
