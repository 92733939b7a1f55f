use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use darner_domain::{
    Binding, Cancel, DetectedPackage, Error, Isolation, Overrides, Remedy, Result, SourceTree,
};
use darner_git::{Checkout, Snapshot, Tree};
use darner_sandbox::{
    Installed, Needs, Policy, Ports, Sandbox, SharedSetup, Turn, Workspace, host,
};
use darner_toolchains::{Config, Project, Site};
use parking_lot::Mutex;

use crate::base_cache::BaseCache;
use crate::beside::{Checked, Product};
use crate::coverage::Measured;
use crate::hangs::Hangs;
use crate::left_out::LeftOut;
use crate::private_data::marked;
use crate::runner::{Runner, in_the_sandbox};
use crate::side_by_side::Running;
use crate::test_changes::Collected;

/// Raise it when a gate becomes stricter, so that earlier proofs go stale.
const RULES: u32 = 6;

pub struct Setup {
    pub checkout: Checkout,
    pub base: Snapshot,
    /// Darner's cache for this checkout.
    pub cache: PathBuf,
    /// The folder of locks that all of the user's checkouts share.
    pub locks: PathBuf,
    pub policy: Policy,
    pub overrides: Overrides,
    /// Ignores what earlier processes learned about the base.
    pub fresh: bool,
    /// For `Prover::prepare`: dependencies need not be there yet.
    pub preparing: bool,
    /// An excerpt of the history, which commands then see in place of the checkout's.
    pub history: Option<PathBuf>,
    /// Whether tests see the checkout's ignored files. A stranger's code could print them into a
    /// comment, and in an evaluation they could hold the answer.
    pub shows_ignored: bool,
    /// Such an ignored file stays out, since what tests print goes to a model.
    pub is_withheld: Box<dyn Fn(&str) -> bool>,
    pub cancel: Cancel,
}

/// Runs one base, and any patch to it, in the sandbox. Several threads may share it.
pub struct Prover {
    pub(crate) project: Arc<Project>,
    pub(crate) config: Arc<Config>,
    pub(crate) known: BaseCache,
    pub(crate) collected: Arc<Collected>,
    pub(crate) hangs: Arc<Mutex<Hangs>>,
    pub(crate) measured: Mutex<Measured>,
    pub(crate) left_out: Arc<LeftOut>,
    pub(crate) products: Arc<[Product]>,
    /// The ignored and untracked files and folders that tests see, and that are not only code.
    pub(crate) data: Vec<String>,
    /// What every run sees as empty. Only a twin has any.
    pub(crate) hidden: Vec<String>,
    /// The same prover, with `data` hidden.
    pub(crate) twin: OnceLock<Box<Self>>,
    pub(crate) cancel: Cancel,
    pub(crate) runner: Runner,
    shared: Arc<SharedSetup>,
    binding: Binding,
    /// Set where runs can reach outside the sandbox: the locks by which they take turns.
    turns: Option<PathBuf>,
    idle: Arc<Mutex<Vec<Workspace>>>,
}

impl Prover {
    /// Detects the project and probes the sandbox. None of the project's code runs yet.
    pub fn new(setup: Setup) -> Result<Self> {
        Self::with_runner(setup, Sandbox::probe, in_the_sandbox)
    }

    pub(crate) fn with_runner(
        setup: Setup,
        probe: fn(&Path, &Policy) -> Result<Sandbox>,
        runner: Runner,
    ) -> Result<Self> {
        let Setup {
            checkout,
            base,
            cache,
            policy,
            overrides,
            ..
        } = setup;
        let mut config = Config::read(&base.tree, checkout.root())?;
        config.refuse_odd_spaces(overrides.test_command.as_deref())?;
        config.timeout = overrides.timeout.or(config.timeout);
        let site = Site {
            tree: &base.tree,
            root: checkout.root(),
            package: "",
            paths: &base.tree.paths(),
            ignored: &checkout.ignored()?,
            command: overrides.test_command.as_deref(),
            prepared: None,
            preparing: setup.preparing,
        };
        let project = Project::detect(site, &config, &cache.join("dependencies"))?;
        let sandbox = probe(&cache, &policy)?;

        let mut needs = Needs::default();
        let mut tools = BTreeMap::new();
        for package in &project.packages {
            needs.merge(package.requirements.needs.clone());
            let place = package
                .folder
                .strip_suffix('/')
                .map(|folder| format!(" of {folder}"))
                .unwrap_or_default();
            tools.extend(
                package
                    .requirements
                    .tools
                    .clone()
                    .into_iter()
                    .map(|(tool, version)| (tool + &place, version)),
            );
        }
        for path in &policy.include {
            let included = included(site, path)?;
            tools.insert(included.at.clone(), host::stamp(&included.from));
            needs.installed.push(included);
        }
        for submodule in base.tree.submodules()? {
            needs
                .masked
                .extend(host::secret_files_in(&site.root.join(&submodule)));
            needs.installed.push(site.installed(&submodule));
        }
        let mut services = std::mem::take(&mut config.service);
        for service in &mut services {
            let version = service.complete(&mut needs)?;
            tools.insert(format!("the service {}", service.name), version);
        }
        // Install scripts run with the network.
        let shows_ignored = setup.shows_ignored && !setup.preparing;
        let checked = Checked {
            root: site.root,
            tracked: site.paths,
            ignored: if shows_ignored { site.ignored } else { &[] },
            untracked: &base.unstored,
            untracked_folders: &checkout.untracked_folders()?,
            needs: &needs,
            cache: &cache,
            can_mount: sandbox.relocates(),
            is_withheld: &setup.is_withheld,
        };
        let mut beside = checked.sort();
        if !shows_ignored {
            beside.left_out.extend_from_slice(site.ignored);
        }
        let left_out = LeftOut::find(
            site.root,
            site.paths,
            [&beside.left_out, &beside.built, &base.unstored],
            &needs,
            &policy,
        );
        let binding = Binding {
            base_tree: base.tree.id(),
            unstored: beside.digest,
            commands: project
                .packages
                .iter()
                .flat_map(|package| package.commands())
                .map(|line| darner_redact::redact(&line))
                .collect(),
            tools,
            isolation: sandbox.isolation(),
            loosened: policy.loosened(),
            rules: RULES,
            elsewhere: None,
        };
        // What lies outside the sandbox can change without the binding changing.
        let reaches_outside = policy.reaches_outside(checkout.root());
        let is_hermetic = !reaches_outside && policy.env.is_empty() && policy.read.is_empty();
        let known = BaseCache::new(
            is_hermetic.then(|| cache.join("base")),
            &binding,
            setup.fresh,
        );
        let git_path = |name| match &setup.history {
            Some(folder) => Ok(folder.join(name)),
            None => checkout.git_path(name),
        };
        let objects = git_path("objects")?;
        let git_files = [
            ("shallow", git_path("shallow")?),
            ("index", git_path("index")?),
        ];
        let references = match setup.history {
            Some(_) => Vec::new(),
            None => checkout.references()?,
        };
        let ports = (!policy.ports.is_empty()).then(|| Ports::open(&policy.ports));
        Ok(Self {
            products: beside.products.into(),
            data: beside.data,
            hidden: Vec::new(),
            twin: OnceLock::new(),
            project: project.into(),
            config: config.into(),
            known,
            collected: Arc::default(),
            hangs: Arc::default(),
            measured: Mutex::default(),
            left_out: left_out.into(),
            cancel: setup.cancel,
            runner,
            shared: Arc::new(SharedSetup {
                checkout,
                base,
                beside: beside.shown,
                services,
                ports: ports.transpose()?,
                references,
                sandbox,
                policy,
                needs,
                cache,
                objects,
                git_files,
                compiled: OnceLock::new(),
            }),
            binding,
            turns: reaches_outside.then_some(setup.locks),
            idle: Arc::default(),
        })
    }

    /// It shares the workspaces, and none of the results.
    pub(crate) fn hiding_data(&self) -> Self {
        Self {
            project: self.project.clone(),
            config: self.config.clone(),
            known: BaseCache::new(None, &self.binding, true),
            collected: self.collected.clone(),
            hangs: self.hangs.clone(),
            measured: Mutex::default(),
            left_out: self.left_out.clone(),
            products: self.products.clone(),
            data: Vec::new(),
            hidden: self.data.clone(),
            twin: OnceLock::new(),
            cancel: self.cancel.clone(),
            runner: self.runner,
            shared: self.shared.clone(),
            binding: self.binding.clone(),
            turns: self.turns.clone(),
            idle: self.idle.clone(),
        }
    }

    pub(crate) fn can_hide(&self) -> bool {
        self.shared.sandbox.relocates()
    }

    /// The best level of isolation that works for workspaces under `cache`.
    pub fn isolation(cache: &Path, policy: &Policy) -> Result<Isolation> {
        Ok(Sandbox::probe(cache, policy)?.isolation())
    }

    pub fn binding(&self) -> &Binding {
        &self.binding
    }

    /// Whether only one run goes at a time, because runs can reach outside the sandbox.
    pub fn takes_turns(&self) -> bool {
        self.turns.is_some()
    }

    /// Whether Darner may run any code that it has altered, and inputs that it has made up.
    pub fn may_experiment(&self) -> bool {
        !self.takes_turns() || self.shared.policy.experiments
    }

    pub(crate) fn cache(&self) -> &Path {
        &self.shared.cache
    }

    pub fn checkout(&self) -> &Checkout {
        &self.shared.checkout
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.shared.base
    }

    pub fn base(&self) -> &Tree {
        &self.shared.base.tree
    }

    pub fn packages(&self) -> Vec<DetectedPackage> {
        self.project
            .packages
            .iter()
            .map(|package| package.describe())
            .collect()
    }

    /// The folders in which the project's dependencies are installed.
    pub fn dependencies(&self) -> Vec<Installed> {
        let packages = self.project.packages.iter();
        Vec::from_iter(packages.flat_map(|it| it.requirements.needs.installed.clone()))
    }

    /// Why some packages cannot be run.
    pub fn problems(&self) -> Vec<Error> {
        self.project
            .unavailable
            .iter()
            .map(|package| package.error.clone())
            .collect()
    }

    /// `derived` unless the user set a limit.
    pub(crate) fn time_limit(&self, derived: Duration) -> Duration {
        self.config.timeout.map_or(derived, Duration::from_secs)
    }

    /// Lends `work` a workspace that shows `tree`. It may first wait for its turn, so `work` should
    /// start its own clock, and must not wait for other runs.
    pub(crate) fn with_tree<T>(
        &self,
        tree: &Tree,
        work: impl FnOnce(&mut Workspace) -> Result<T>,
    ) -> Result<T> {
        // What is built without the data must not get into the base's caches.
        let stand_in = !self.hidden.is_empty() && tree == self.base();
        let stand_in = stand_in.then(|| marked(tree, "")).transpose()?;
        let tree = stand_in.as_ref().unwrap_or(tree);
        let wait = |locks| Turn::wait(locks, &self.cancel);
        let _turn = self.turns.as_deref().map(wait).transpose()?;
        let _running = Running::start();
        let idle = || self.idle.lock();
        // One that last showed this tree still has its build.
        let reused = {
            let mut idle = idle();
            let position = idle.iter().position(|workspace| workspace.tree() == tree);
            position
                .map(|position| idle.remove(position))
                .or_else(|| idle.pop())
        };
        let mut workspace = reused.map_or_else(|| Workspace::claim(&self.shared), Ok)?;
        if tree != self.base() && !workspace.is_warm() {
            workspace.load(self.base())?;
            self.fill_caches(&workspace)?;
            workspace.mark_warm()?;
        }
        workspace.load(tree)?;
        let result = work(&mut workspace);
        idle().push(workspace);
        result
    }
}

fn included(site: Site<'_>, path: &str) -> Result<Installed> {
    let inside = host::normalized(&site.root.join(path));
    match inside.strip_prefix(site.root).ok().and_then(Path::to_str) {
        Some(relative) if !relative.is_empty() && inside.exists() => Ok(site.installed(relative)),
        _ => Err(Error::bad_input(
            format!(
                "Your settings include `{path}`, which is not a file or folder of this repository."
            ),
            (
                "Create it, or withdraw what you allowed and name the right one.",
                Remedy::ResetAllowance,
            ),
        )),
    }
}
