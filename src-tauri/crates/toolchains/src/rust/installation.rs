//! Finds the Rust toolchain.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darner_domain::Result;
use darner_sandbox::{Needs, host};

use crate::adapter::cannot_start;
use crate::site::Site;

const USER_SETTINGS: [&str; 12] = [
    "RUSTFLAGS",
    "RUSTDOCFLAGS",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "RUST_MIN_STACK",
    "RUST_TEST_THREADS",
    "CARGO_PROFILE_DEV_DEBUG_ASSERTIONS",
    "CARGO_PROFILE_DEV_OVERFLOW_CHECKS",
    "CARGO_PROFILE_TEST_DEBUG_ASSERTIONS",
    "CARGO_PROFILE_TEST_OVERFLOW_CHECKS",
    "CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS",
    "CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS",
];

pub(super) struct Installation {
    cargo: PathBuf,
}

impl Installation {
    pub(super) fn find(site: &Site<'_>) -> Result<Self> {
        let cargo = match host::program("rustup").filter(|rustup| !site.holds(rustup)) {
            Some(rustup) => {
                host::ask(&rustup, &["which", "cargo"], &site.folder()).map(PathBuf::from)
            }
            None => host::program("cargo"),
        };
        let cargo = cargo.filter(|cargo| !site.holds(cargo)).ok_or_else(|| {
            cannot_start(
                "This is a Cargo project, but the Rust toolchain that it asks for is not installed.",
                "Install Rust, or run `rustup toolchain install` in the project.",
            )
        })?;
        Ok(Self { cargo })
    }

    pub(super) fn has_clippy(&self) -> bool {
        self.cargo.with_file_name("cargo-clippy").exists()
    }

    /// `llvm-profdata` and `llvm-cov` of the compiler's own LLVM: no other reads its profiles.
    pub(super) fn llvm_tools(&self) -> Option<[PathBuf; 2]> {
        let ask = |program: &Path, argument| host::ask(program, &[argument], Path::new("/"));
        let major = |said: &str| {
            let version = said.split_once("LLVM version")?.1;
            Some(
                version
                    .trim_start_matches([':', ' '])
                    .split('.')
                    .next()?
                    .to_owned(),
            )
        };
        let rustc = self.cargo.with_file_name("rustc");
        let wanted = major(&ask(&rustc, "-vV")?)?;
        let libraries = PathBuf::from(ask(&rustc, "--print=target-libdir")?);
        let installed = [format!("llvm-cov-{wanted}"), "llvm-cov".to_owned()];
        std::iter::once(libraries.with_file_name("bin").join("llvm-cov"))
            .chain(installed.iter().flat_map(|name| host::programs(name)))
            .filter_map(|cov| cov.canonicalize().ok())
            .filter(|cov| ask(cov, "--version").and_then(|it| major(&it)).as_ref() == Some(&wanted))
            .map(|cov| [cov.with_file_name("llvm-profdata"), cov])
            .find(|[profdata, _]| profdata.exists())
    }

    pub(super) fn tools(&self) -> BTreeMap<String, String> {
        let version = |(name, program): (&str, &str)| {
            let program = self.cargo.with_file_name(program);
            let said = host::ask(&program, &["--version"], Path::new("/"))?;
            Some((name.to_owned(), said.split_once(' ')?.1.to_owned()))
        };
        let programs = [("rustc", "rustc"), ("clippy", "cargo-clippy")];
        programs.into_iter().filter_map(version).collect()
    }

    pub(super) fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        needs.read.extend(host::installation(&self.cargo));
        needs.path.extend(self.cargo.parent().map(Into::into));
        needs.set("CARGO_TERM_QUIET", "false");
        needs.set("CARGO_TERM_VERBOSE", "false");
        needs.set("CARGO_TERM_PROGRESS_WHEN", "never");
        needs.set("RUST_BACKTRACE", "1");
        needs.inherit(&USER_SETTINGS);
        needs
    }
}
