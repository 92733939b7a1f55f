//! Makes imports reach the patched tree, however the project is installed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use darner_domain::content_id;
use darner_sandbox::{Installed, SEEN_AT, Shell, host};

use super::distribution::{Distribution, folders_added_by};
use super::environment::{Environment, Place};
use crate::site::Site;

/// Made by a build, and needed to import the package.
const GENERATED_ENDINGS: [&str; 9] = [
    "/_version.py",
    "/version.py",
    "/__version__.py",
    "/_version_meson.py",
    "_pb2.py",
    "_pb2_grpc.py",
    ".mo",
    ".so",
    ".egg-info/",
];

const COMPILED_LANGUAGES: [&str; 11] = [
    "c", "h", "cc", "cpp", "cxx", "hpp", "pyx", "pxd", "pxi", "rs", "f90",
];

/// The report in which copies write their names when any process imports them.
pub(super) const IMPORTED_COPIES: &str = "imported-copies";

#[derive(Clone, Default)]
pub(super) struct OwnCode {
    /// Folders of the repository that go first on the import path.
    import_roots: Vec<String>,
    /// Unpatched copies of the project's modules. A run that imports one proves nothing.
    pub(super) copies: Vec<PathBuf>,
    /// The files by which those are entered, each with a last line that reports its import. The
    /// runner sees only its own imports, and not those of a program that a test starts.
    pub(super) watched: Vec<(PathBuf, String)>,
    /// Build products that the tree lacks, from the checkout or from an installed copy.
    pub(super) generated: Vec<Installed>,
    has_extensions: bool,
    package: String,
}

impl OwnCode {
    pub(super) fn find(site: &Site<'_>, environment: &Environment, name: Option<&str>) -> Self {
        let mut code = Self {
            package: site.package.to_owned(),
            ..Self::default()
        };
        let is_module = |path: &str| path.starts_with("src/") && path.ends_with(".py");
        if site.files().any(is_module) && !site.has("src/__init__.py") {
            code.add_root(&site.path("src"));
        }
        // Where the tree cannot be shown at the checkout's path, these lead to the original.
        for folder in environment.editable_folders() {
            if let Ok(inside) = folder.strip_prefix(site.root) {
                code.add_root(&inside.to_string_lossy());
            }
        }
        let is_own = |installed: &&Distribution| {
            Some(installed.name.as_str()) == name
                || installed
                    .origin()
                    .is_some_and(|it| it.starts_with(site.root))
        };
        for installed in environment.distributions.iter().filter(is_own) {
            code.displace(site, environment, installed);
        }
        for path in site.ignored {
            // A link could lead to any file of the user's.
            if path.starts_with(site.package) && !site.root.join(path).is_symlink() {
                code.add_generated(site, path, site.root.join(path));
            }
        }
        code.watch_copies(environment);
        code
    }

    fn watch_copies(&mut self, environment: &Environment) {
        let entry = |copy: &PathBuf| match copy.is_dir() {
            true => copy.join("__init__.py"),
            false => copy.clone(),
        };
        let files: BTreeSet<_> = self.copies.iter().map(entry).collect();
        let is_entry = |file: &&PathBuf| {
            let mut packages = file.ancestors().skip(1).map(|it| it.join("__init__.py"));
            file.extension().is_some_and(|it| it == "py")
                && !packages.any(|it| it != **file && files.contains(&it))
        };
        // Install scripts wrote a prepared environment, so it could name any file of the user's.
        let is_safe = |file: &&PathBuf| {
            !file.is_symlink()
                && (environment.holds(file) || !matches!(environment.place, Place::Prepared(_)))
        };
        let report = format!("{SEEN_AT}/out/{IMPORTED_COPIES}");
        let watched = |file: &PathBuf| {
            let source = std::fs::read_to_string(file).ok()?;
            let last = format!("__import__('pathlib').Path('{report}').write_text(__file__)");
            Some((file.clone(), format!("{source}\n{last}\n")))
        };
        let entries = files.iter().filter(is_entry).filter(is_safe);
        self.watched = entries.filter_map(watched).collect();
    }

    /// Puts the sources of an installed copy ahead of it, and lends them its build products.
    fn displace(&mut self, site: &Site<'_>, environment: &Environment, installed: &Distribution) {
        let files = installed.files();
        let place = |file: &str| installed.site_packages.join(file);
        let mut modules: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for file in &files {
            let top = file.split('/').next().unwrap_or(file);
            modules.entry(top).or_default().push(file);
        }
        for (module, files) in modules {
            let sources = files.iter().filter(|file| file.ends_with(".py"));
            let sources = sources.map(|file| place(file));
            if module.ends_with(".pth") {
                self.displace_other_checkout(site, installed, &place(module));
            } else if let Some(root) = source_root(site, &files) {
                self.add_root(root);
                self.copies.extend(sources);
                for file in files.iter().filter(|file| environment.holds(&place(file))) {
                    self.add_generated(site, &format!("{root}{file}"), place(file));
                }
            } else if files.iter().any(|file| has_namesake(site, file)) {
                self.copies.extend(sources);
            }
        }
        self.has_extensions |= files.iter().any(|file| file.ends_with(".so"));
    }

    /// An environment that is shared between worktrees has an editable install of only one.
    fn displace_other_checkout(&mut self, site: &Site<'_>, installed: &Distribution, pth: &Path) {
        let Some(origin) = installed.origin().filter(|it| !it.starts_with(site.root)) else {
            return;
        };
        for folder in folders_added_by(pth) {
            if let Ok(inside) = folder.strip_prefix(&origin) {
                self.add_root(&site.path(&inside.to_string_lossy()));
                let names = host::names_in(&folder).into_iter();
                let ours = names.filter(|name| {
                    let path = inside.join(name);
                    site.files().any(|file| Path::new(file).starts_with(&path))
                });
                self.copies.extend(ours.map(|name| folder.join(name)));
            }
        }
    }

    fn add_root(&mut self, folder: &str) {
        let folder = folder.trim_end_matches('/').to_owned();
        if !self.import_roots.contains(&folder) {
            self.import_roots.push(folder);
        }
    }

    fn add_generated(&mut self, site: &Site<'_>, path: &str, from: PathBuf) {
        let is_tracked = |path: &str| site.paths.binary_search_by(|it| (**it).cmp(path)).is_ok();
        let is_extension = path.ends_with(".so");
        // Python prefers what mypyc or Cython made of a module to the module itself.
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        let stem_end = name_start + path[name_start..].find('.').unwrap_or(0);
        let hides_source = is_extension && is_tracked(&format!("{}.py", &path[..stem_end]));
        let at = path.trim_end_matches('/').to_owned();
        if GENERATED_ENDINGS.iter().any(|end| path.ends_with(end))
            && !is_tracked(path)
            && !hides_source
            && self.generated.iter().all(|known| known.at != at)
        {
            self.has_extensions |= is_extension;
            self.generated.push(Installed {
                at,
                from,
                ..Installed::default()
            });
        }
    }

    pub(super) fn import_path(&self, shell: &Shell<'_>) -> Vec<String> {
        let folders = self.import_roots.iter().map(|it| shell.root().join(it));
        folders
            .map(|folder| host::normalized(&folder).display().to_string())
            .collect()
    }

    /// Changes when a build product does.
    pub(super) fn stamp(&self) -> Option<String> {
        let stamps = self.generated.iter().map(|item| host::stamp(&item.from));
        (!self.generated.is_empty()).then(|| content_id(stamps))
    }

    /// Why the tests would not see a change to one of `changed`, which are paths of the package.
    pub(super) fn blind_spot(&self, changed: &[String]) -> Option<String> {
        changed.iter().find_map(|path| {
            let (_, extension) = path.rsplit_once('.')?;
            let at = format!("{}{path}", self.package);
            if self.has_extensions && COMPILED_LANGUAGES.contains(&extension) {
                Some(format!("Darner does not rebuild extension modules, so the tests would not run the new {path}."))
            } else if self.generated.iter().any(|item| item.at == at) {
                Some(format!("{path} is made by the build, so the tests would not see the patch's version."))
            } else {
                None
            }
        })
    }
}

/// The folder of the repository, in the form of `Site::package`, that holds most of these modules.
fn source_root<'a>(site: &Site<'a>, installed: &[&str]) -> Option<&'a str> {
    let modules: BTreeSet<_> = installed.iter().filter(|it| it.ends_with(".py")).collect();
    if modules.is_empty() {
        return None;
    }
    let mut matches: BTreeMap<&str, usize> = BTreeMap::new();
    for path in site.paths {
        let starts = path.match_indices('/').map(|(slash, _)| slash + 1);
        for start in starts
            .chain([0])
            .filter(|at| modules.contains(&&path[*at..]))
        {
            *matches.entry(&path[..start]).or_default() += 1;
        }
    }
    let best = matches
        .into_iter()
        .max_by_key(|(root, count)| (*count, std::cmp::Reverse(root.len())));
    best.map(|(root, _)| root)
}

/// Whether an installed module may be one of the repository's under another package's name.
fn has_namesake(site: &Site<'_>, installed: &str) -> bool {
    let name = Path::new(installed).file_name();
    let mut names = site.paths.iter().map(|path| Path::new(path).file_name());
    installed.ends_with(".py") && names.any(|other| other == name)
}
