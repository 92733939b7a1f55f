//! Decides what the tests see of the checkout's files that no snapshot holds: ignored ones, untracked
//! ones that nothing seems to need, and empty folders.

mod entry;
pub(crate) mod names;
mod product;

use std::collections::{BTreeSet, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::SystemTime;

use darner_domain::content_id;
use darner_redact::detect::is_secret_file;
use darner_sandbox::{Beside, Needs};
use darner_syntax::Language;
use darner_toolchains::{is_local_state, is_rebuilt};
use names::{GENERATED_TYPES, NEVER_SHOWN, SCRIBBLE, folder_of, is_listed, name_of, stem_of};
pub(crate) use product::Product;
use product::shadows_the_code;
use walkdir::WalkDir;

/// What is more than this is mounted, and not copied into each workspace.
const MOST_COPIED_BYTES: u64 = 32 << 20;
const MOST_COPIED_FILES: usize = 2_000;
/// Each mount makes every command start later.
const MOST_MOUNTS: usize = 100;

pub(crate) struct Checked<'a> {
    pub(crate) root: &'a Path,
    pub(crate) tracked: &'a [String],
    /// Folders end in a slash.
    pub(crate) ignored: &'a [String],
    pub(crate) untracked: &'a [String],
    /// Folders that hold no tracked file.
    pub(crate) untracked_folders: &'a [String],
    /// What it shows or keeps itself is not shown again.
    pub(crate) needs: &'a Needs,
    /// Darner's home may lie in the checkout.
    pub(crate) cache: &'a Path,
    pub(crate) can_mount: bool,
    pub(crate) is_withheld: &'a dyn Fn(&str) -> bool,
}

#[derive(Default)]
pub(crate) struct Sorted {
    pub(crate) shown: Beside,
    /// It looks secret, is withheld, or is too large.
    pub(crate) left_out: Vec<String>,
    /// It is left out too, since it was built from the tracked code.
    pub(crate) built: Vec<String>,
    /// Of what is shown.
    pub(crate) products: Vec<Product>,
    /// Of what is shown, all that is not only code.
    pub(crate) data: Vec<String>,
    /// For a proof's binding, since a test may read any of them.
    pub(crate) digest: Option<String>,
}

impl Checked<'_> {
    pub(crate) fn sort(&self) -> Sorted {
        let (mut sorted, mut versions) = (Sorted::default(), Vec::new());
        let sources = self.tracked.iter().filter(|it| Language::of(it).is_some());
        let stems = HashSet::from_iter(sources.map(|it| stem_of(it)));
        let mut entries = Vec::new();
        let types = self.generated_types();
        for path in (self.outermost().into_iter()).chain(types.iter().map(String::as_str)) {
            match self.read(path) {
                Some(it) if shadows_the_code(&it, self.tracked, &stems) => {
                    sorted.built.push(it.path)
                }
                Some(it) => entries.push((Product::of(&it, &stems), it)),
                None => sorted.left_out.push(path.to_owned()),
            }
        }
        entries.sort_by_key(|(_, it)| it.bytes + 4096 * it.files.len() as u64);
        let (shown, mut bytes) = (&mut sorted.shown, 0);
        for (product, mut entry) in entries {
            let fits = bytes + entry.bytes <= MOST_COPIED_BYTES
                && shown.copied.len() + entry.files.len() <= MOST_COPIED_FILES;
            let mounts = shown.mounted.len()
                + shown.hidden.len()
                + entry.private.len()
                + entry.special.len();
            // A build could not delete a mounted one, and only a mount can show whether the tests need it.
            if product.as_ref().is_some_and(Product::is_built) && !(fits && self.can_mount) {
                sorted.built.push(entry.path);
                continue;
            } else if fits {
                bytes += entry.bytes;
                shown.copied.extend(
                    entry
                        .files
                        .iter()
                        .map(|it| (it.0.clone(), version_of(&it.1))),
                );
                shown.folders.append(&mut entry.folders);
            } else if self.can_mount
                && mounts < MOST_MOUNTS
                && !self.root.join(&entry.path).is_symlink()
            {
                shown.mounted.push(entry.path.clone());
                shown
                    .hidden
                    .extend(entry.private.iter().chain(&entry.special).cloned());
            } else {
                sorted.left_out.push(entry.path);
                continue;
            }
            for (path, found) in entry.files.iter().filter(|it| !SCRIBBLE.is_match(&it.0)) {
                versions.push(format!("{path} {}", version_of(found)));
                let made = found.modified().ok().map(|it| it.min(SystemTime::now()));
                shown.newest = shown.newest.max(made.filter(|_| product.is_some()));
            }
            sorted.data.extend(entry.data());
            sorted.left_out.append(&mut entry.private);
            sorted.products.extend(product);
        }
        let ignored: HashSet<_> = self.ignored.iter().map(Path::new).collect();
        for folder in self.untracked_folders {
            shown.folders.extend(self.folders_in(folder, &ignored));
        }
        versions.extend(sorted.left_out.iter().cloned());
        versions.sort();
        sorted.digest = (!versions.is_empty()).then(|| content_id(versions));
        sorted
    }

    fn outermost(&self) -> Vec<&str> {
        // Many untracked files are mounted by their folders.
        let is_untracked = |folder: &&String| {
            let next = self
                .tracked
                .get(self.tracked.partition_point(|it| it < *folder));
            self.untracked.len() > MOST_COPIED_FILES
                && !next.is_some_and(|it| it.starts_with(*folder))
        };
        let folders = self.untracked_folders.iter().filter(is_untracked);
        let all = self.ignored.iter().chain(self.untracked).chain(folders);
        let all = BTreeSet::from_iter(all.map(|it| it.trim_end_matches('/')));
        let is_inside = |path: &str| {
            path.match_indices('/')
                .any(|it| all.contains(&path[..it.0]))
        };
        Vec::from_iter(
            all.iter()
                .copied()
                .filter(|it| !is_inside(it) && !self.is_passed_over(it)),
        )
    }

    fn generated_types(&self) -> Vec<String> {
        let within = |folder: &String| {
            let whole = GENERATED_TYPES
                .map(|it| format!("{}{it}", folder_of(folder.trim_end_matches('/'))));
            let folder = folder.clone();
            whole
                .into_iter()
                .filter(move |it| folder.ends_with('/') && it.starts_with(&folder))
        };
        let all = self.ignored.iter().flat_map(within);
        all.filter(|it| self.root.join(it).is_dir()).collect()
    }

    /// It belongs to a tool, or comes in by another way.
    fn is_passed_over(&self, path: &str) -> bool {
        let installed = self.needs.installed.iter().map(|it| &it.at);
        let mut others = installed.chain(self.needs.caches.iter().flat_map(|it| &it.at));
        let whole = self.root.join(path);
        is_listed(NEVER_SHOWN, name_of(path))
            || others.any(|at| Path::new(path).starts_with(at))
            || self.cache.starts_with(&whole) && whole.join("vaults").exists()
            || !is_secret_file(path) && is_local_state(self.root, &format!("{path}/."))
            || is_rebuilt(self.root, path)
    }

    fn folders_in(&self, folder: &str, ignored: &HashSet<&Path>) -> Vec<String> {
        let is_shown = |found: &walkdir::DirEntry| {
            let path = self
                .relative(found.path())
                .filter(|_| found.file_type().is_dir());
            path.is_some_and(|it| {
                found.file_name() != ".git"
                    && !ignored.contains(Path::new(&it))
                    && !self.is_passed_over(&it)
            })
        };
        let folders = WalkDir::new(self.root.join(folder.trim_end_matches('/')))
            .into_iter()
            .filter_entry(is_shown)
            .flatten();
        Vec::from_iter(
            folders
                .take(MOST_COPIED_FILES)
                .filter_map(|it| self.relative(it.path())),
        )
    }

    fn relative(&self, path: &Path) -> Option<String> {
        Some(path.strip_prefix(self.root).ok()?.to_str()?.to_owned())
    }
}

fn version_of(file: &Metadata) -> String {
    format!("{} {} {}", file.len(), file.mtime(), file.mtime_nsec())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACKED: [&str; 4] = ["pom.xml", "settings.py", "src/cart.ts", "src/index.ts"];

    fn sorted(root: &Path, ignored: &[&str]) -> Sorted {
        let checked = Checked {
            root,
            tracked: &TRACKED.map(str::to_owned),
            ignored: &Vec::from_iter(ignored.iter().map(|it| (*it).to_owned())),
            untracked: &[],
            untracked_folders: &["var/".to_owned()],
            needs: &Needs::default(),
            cache: Path::new("/cache"),
            can_mount: true,
            is_withheld: &|path| path.ends_with("customers.csv"),
        };
        checked.sort()
    }

    fn write(root: &Path, path: &str, text: &str) {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), text).unwrap();
    }

    #[test]
    fn secrets_and_what_shadows_the_code_stay_out() {
        let root = tempfile::tempdir().unwrap();
        let shown = "dist/cart.js gen/client.js gen/index.js gen/package.json gen/rows.json instance/app.sqlite settings.local.py";
        let private = ".env customers.csv gen/tls.key instance/config.py local.toml";
        let others =
            "out/cart.test.js src/cart.js gen/.git/config target/a.txt .idea/a.xml pom.xml";
        for path in [shown, private, others].iter().flat_map(|it| it.split(' ')) {
            write(root.path(), path, "");
        }
        for path in ["local.toml", "instance/config.py"] {
            write(root.path(), path, "db_password = 'Xk29fLq81zPw'");
        }
        std::fs::create_dir_all(root.path().join("var/log")).unwrap();
        let ignored = ".env .idea/ customers.csv dist/ gen/ gen/index.js instance/ local.toml out/ settings.local.py src/cart.js target/";
        let mut found = sorted(root.path(), &Vec::from_iter(ignored.split(' ')));
        found.left_out.sort();
        assert_eq!(
            Vec::from_iter(found.shown.copied.into_keys()).join(" "),
            shown
        );
        assert_eq!(found.left_out.join(" "), private);
        assert_eq!(
            [found.built.join(" "), found.data.join(" ")],
            ["out src/cart.js", "instance gen/rows.json"]
        );
        assert!(found.shown.folders.contains(&"var/log".to_owned()));
    }

    #[test]
    fn of_a_frameworks_cache_only_the_types_are_shown() {
        let root = tempfile::tempdir().unwrap();
        for path in ["web/.next/types/routes.d.ts", "web/.next/server/page.js"] {
            write(root.path(), path, "");
        }
        let shown = sorted(root.path(), &["web/.next/"]).shown.copied;
        assert_eq!(
            Vec::from_iter(shown.keys()),
            ["web/.next/types/routes.d.ts"]
        );
    }

    #[test]
    fn a_product_knows_what_it_may_be_made_from() {
        for (ignored, file, source, expected) in [
            ("dist/", "dist/chunk-3fa.js", "src/cart.ts", true),
            ("dist/cart.js", "dist/cart.js", "src/cart.ts", true),
            ("dist/", "dist/chunk-3fa.js", "shop/views.py", false),
            ("web/dist/", "web/dist/main.js", "server.js", false),
            ("bin/", "bin/server.exe", "main.go", true),
            ("bin/", "bin/driver.exe", "shop/views.py", false),
            ("api/cart.pb.go", "api/cart.pb.go", "proto/cart.proto", true),
            ("generated/", "generated/index.js", "schema.prisma", true),
            ("generated/", "generated/index.js", "src/index.ts", false),
            ("local.py", "local.py", "proto/cart.proto", false),
        ] {
            let root = tempfile::tempdir().unwrap();
            write(root.path(), file, "");
            let products = sorted(root.path(), &[ignored]).products;
            assert_eq!(
                products.iter().any(|it| it.may_be_made_from(source)),
                expected,
                "{file} {source}"
            );
        }
    }

    #[test]
    fn a_large_folder_is_mounted_and_only_lasting_files_bind_a_proof() {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), "data/deep/.env", "");
        let large = std::fs::File::create(root.path().join("data/model.bin")).unwrap();
        large.set_len(1 << 30).unwrap();
        let first = sorted(root.path(), &["data/"]);
        assert!(first.shown.copied.is_empty());
        assert_eq!(
            [first.shown.mounted, first.shown.hidden],
            [["data"], ["data/deep/.env"]]
        );
        write(root.path(), "data/run.log", "started");
        assert_eq!(sorted(root.path(), &["data/"]).digest, first.digest);
        write(root.path(), "data/prices.csv", "1");
        assert_ne!(sorted(root.path(), &["data/"]).digest, first.digest);
    }
}
