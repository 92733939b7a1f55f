//! Finds CMake, a build tool, the compilers and their `gcov`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::{Result, file_name, pattern};
use darner_sandbox::{Needs, host, program_needs};

use super::setup::Setup;
use crate::adapter::cannot_start;
use crate::site::Site;

/// The first whose CTest writes JUnit reports.
const OLDEST_CMAKE: [u32; 2] = [3, 21];
const INHERITED: [&str; 9] = [
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "LDFLAGS",
    "CMAKE_BUILD_TYPE",
    "ASAN_OPTIONS",
    "LSAN_OPTIONS",
    "UBSAN_OPTIONS",
];

pattern!(VERSION = r"(\d+)\.(\d+)\.\d+");

pub(super) struct Installation {
    pub(super) needs: Needs,
    pub(super) tools: BTreeMap<String, String>,
    pub(super) generator: &'static str,
    /// Its command, or else how to get it.
    pub(super) gcov: std::result::Result<Vec<String>, String>,
}

impl Installation {
    pub(super) fn find(site: &Site<'_>, setup: &Setup) -> Result<Self> {
        let mut needs = Needs::default();
        needs.inherit(&INHERITED);
        // By name alone, so that no file of the repository chooses what is run or shown.
        let mut find = |name: &str| {
            let program = host::program(file_name(name)).filter(|it| !site.holds(it))?;
            needs.merge(program_needs(file_name(name)));
            Some(program)
        };
        let version = |program: &Path| host::ask(program, &["--version"], Path::new("/"));
        let cmake = find("cmake").and_then(|it| Some((version(&it)?, it)));
        let (said, cmake) = cmake.ok_or_else(|| {
            cannot_start(
                "This is a CMake project, but CMake is not installed.",
                "Install CMake, and put `cmake` on your PATH.",
            )
        })?;
        let numbers = VERSION.captures(&said).map(|it| it.extract::<2>());
        let (number, parts) = numbers.unwrap_or_default();
        if parts.map(|it| it.parse().unwrap_or(0)) < OLDEST_CMAKE {
            return Err(cannot_start(
                format!("CMake {number} is too old to report the results of tests."),
                "Install CMake 3.21 or later.",
            ));
        }
        let mut tools = BTreeMap::from([("cmake".to_owned(), number.to_owned())]);

        let (ninja, make) = (find("ninja"), find("make"));
        let uses_make = setup.folder.as_ref().is_some_and(|it| it.uses_make);
        let generator = match ninja.is_some() && !(uses_make && make.is_some()) {
            true => "Ninja",
            false => "Unix Makefiles",
        };
        let mut gcov = vec!["gcov".to_owned()];
        for (language, variable, usual) in [("C", "CC", "cc"), ("CXX", "CXX", "c++")] {
            let chosen = setup.option(&format!("CMAKE_{language}_COMPILER"));
            let chosen = chosen.map(str::to_owned).or(std::env::var(variable).ok());
            let name = chosen.as_deref().and_then(|it| it.split(' ').next_back());
            let name = name.filter(|it| is_a_compiler(it)).unwrap_or(usual);
            if let Some(said) = find(name).as_deref().and_then(version) {
                let line = said.lines().next().unwrap_or_default();
                tools.insert(usual.to_owned(), line.to_owned());
                if chosen.is_some() || language == "C" {
                    gcov = gcov_for(name, line);
                }
            }
        }
        find("pkg-config");
        let gcov = match find(&gcov[0]) {
            Some(_) => Ok(gcov),
            None => Err(format!(
                "Install `{}`, which belongs to your compiler.",
                gcov[0]
            )),
        };
        needs.read.extend(modules_of(&cmake));
        Ok(Self {
            needs,
            tools,
            generator,
            gcov,
        })
    }
}

/// A preset names its compiler, and could name any other program of the user's.
fn is_a_compiler(name: &str) -> bool {
    pattern!(r"^(\w+-)*(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?$").is_match(file_name(name))
}

/// It must be of the compiler's own release, as `gcov-13` is for `g++-13`.
fn gcov_for(compiler: &str, version: &str) -> Vec<String> {
    let release = pattern!(r"-[\d.]+$")
        .find(compiler)
        .map_or("", |it| it.as_str());
    match version.contains("clang") && !version.contains("Apple") {
        true => vec![format!("llvm-cov{release}"), "gcov".to_owned()],
        false => vec![format!("gcov{release}")],
    }
}

/// They lie in `share`, which is not shown whole.
fn modules_of(cmake: &Path) -> Vec<PathBuf> {
    let real = cmake.canonicalize().unwrap_or_default();
    let share = host::normalized(&real.join("../../share"));
    let names = host::names_in(&share).into_iter();
    let own = names.filter(|name| name.starts_with("cmake"));
    own.map(|name| share.join(name)).collect()
}
