//! The user's own build folder. Darner reads its options, and never builds in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::pattern;
use darner_redact::detect::is_secret_name;
use darner_redact::holds_secret;
use darner_sandbox::host;

use crate::site::Site;

const CACHE: &str = "CMakeCache.txt";
/// As in `out/build/debug`.
const DEEPEST: usize = 3;

pattern!(ENTRY = r"(?mR)^([\w.+-]+):([A-Z]+)=(.*)$");
pattern!(HOLDS_BUILDS = r"(?i)build|^out$");
// The rest of CMake's own entries are what it found out, or places to write to.
pattern!(
    CHOSEN_BY_THE_USER = r"^CMAKE_(BUILD_TYPE|(C|CXX)_(COMPILER|FLAGS\w*|STANDARD\w*|EXTENSIONS)|(EXE|SHARED)_LINKER_FLAGS\w*|PREFIX_PATH|TOOLCHAIN_FILE)$"
);
pattern!(
    OF_THIS_FOLDER = r"_LAUNCHER$|_OUTPUT_DIRECTORY|^CMAKE_(PROJECT_INCLUDE|MAKE_PROGRAM|COLOR)|^CPACK_|^FETCHCONTENT_(BASE_DIR|FULLY|UPDATES)"
);
pattern!(PLACE_OF_A_PACKAGE = r"_(DIR|ROOT)$|^FETCHCONTENT_SOURCE_DIR_");

pub(super) struct BuildFolder {
    /// In the repository, with a trailing slash unless it is the root.
    pub(super) path: String,
    /// The same from the package's folder, as a person would type it.
    pub(super) name: String,
    pub(super) has_tests: bool,
    pub(super) uses_make: bool,
    pub(super) options: BTreeMap<String, String>,
}

impl BuildFolder {
    /// The one that is `named`. Or else the one that was configured last, of those that have tests.
    pub(super) fn find(site: &Site<'_>, named: Option<&str>) -> Option<Self> {
        let mut folders = vec![site.folder()];
        match named {
            Some(name) => folders = vec![host::normalized(&site.folder().join(name))],
            None => add_subfolders(&site.folder(), 1, &mut folders),
        }
        let dated = folders.iter().filter_map(|folder| {
            let date = folder.join(CACHE).metadata().ok()?.modified().ok()?;
            Some((Self::read(site, folder)?, date))
        });
        let best = dated.max_by_key(|(it, date)| (it.has_tests, *date));
        best.map(|it| it.0)
    }

    fn read(site: &Site<'_>, folder: &Path) -> Option<Self> {
        let inside = folder.strip_prefix(site.root).ok()?.to_str()?;
        let path = format!("{inside}/").trim_start_matches('/').to_owned();
        // One that came with the repository says nothing of the user's choices.
        if site.paths.binary_search(&format!("{path}{CACHE}")).is_ok() {
            return None;
        }
        let text = std::fs::read_to_string(folder.join(CACHE)).ok()?;
        let entries = Vec::from_iter(ENTRY.captures_iter(&text).map(|it| it.extract::<3>().1));
        let value = |name| entries.iter().find(|it| it[0] == name).map(|it| it[2]);
        let source = Path::new(value("CMAKE_HOME_DIRECTORY")?).canonicalize();
        (source.ok()? == site.folder().canonicalize().ok()?).then(|| Self {
            name: match path.strip_prefix(site.package) {
                Some("") => ".".to_owned(),
                Some(name) => name.trim_end_matches('/').to_owned(),
                None => folder.display().to_string(),
            },
            has_tests: folder.join("CTestTestfile.cmake").exists(),
            uses_make: value("CMAKE_GENERATOR") == Some("Unix Makefiles"),
            options: (entries.iter().filter(|it| is_an_option(it, folder)))
                .map(|[name, _, value]| ((*name).to_owned(), (*value).to_owned()))
                .collect(),
            path,
        })
    }
}

fn add_subfolders(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    for name in host::names_in(folder) {
        let inner = folder.join(&name);
        if inner.is_dir() && !inner.is_symlink() {
            if depth < DEEPEST && HOLDS_BUILDS.is_match(&name) && !inner.join(CACHE).exists() {
                add_subfolders(&inner, depth + 1, found);
            }
            found.push(inner);
        }
    }
}

/// Whether a person may have chosen it, and it means the same in another build folder.
fn is_an_option([name, kind, value]: &[&str; 3], folder: &Path) -> bool {
    let is_chosen = match *kind {
        "INTERNAL" | "STATIC" => false,
        "UNINITIALIZED" => true,
        _ if name.starts_with("CMAKE_") => CHOSEN_BY_THE_USER.is_match(name),
        // CMake finds the system's packages again.
        "PATH" | "FILEPATH" => {
            PLACE_OF_A_PACKAGE.is_match(name)
                && value.starts_with('/')
                && !["/usr/", "/lib"].iter().any(|it| value.starts_with(it))
        }
        _ => true,
    };
    // Conan writes its toolchain file into the build folder.
    let is_an_output = Path::new(value).starts_with(folder) && *name != "CMAKE_TOOLCHAIN_FILE";
    let is_secret =
        *kind != "BOOL" && is_secret_name(name) || holds_secret(&format!("{name}={value}"));
    is_chosen && !value.is_empty() && !OF_THIS_FOLDER.is_match(name) && !is_an_output && !is_secret
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_are_told_from_findings_outputs_and_secrets() {
        for (entry, is_kept) in [
            ("SHOP_STRICT:BOOL=ON", true),
            ("CMAKE_BUILD_TYPE:STRING=Release", true),
            ("CMAKE_CXX_FLAGS:STRING=-fsanitize=address", true),
            ("CMAKE_CXX_STANDARD:UNINITIALIZED=20", true),
            ("Zip_DIR:PATH=/opt/zip/cmake", true),
            ("GTest_DIR:PATH=/usr/lib/cmake/GTest", false),
            ("CMAKE_INSTALL_PREFIX:PATH=/opt/shop", false),
            ("CMAKE_CXX_COMPILER_LAUNCHER:UNINITIALIZED=ccache", false),
            ("HAVE_UNISTD_H:INTERNAL=1", false),
            ("SHOP_OUT:STRING=/shop/build/out", false),
            ("SHOP_API_TOKEN:STRING=abc", false),
        ] {
            let parts = ENTRY.captures(entry).unwrap().extract::<3>().1;
            let folder = Path::new("/shop/build");
            assert_eq!(is_an_option(&parts, folder), is_kept, "{entry}");
        }
    }
}
