//! The one step that has the network: it fetches dependencies into Darner's cache.

use std::time::Duration;

use darner_domain::{IoContext, Result};
use darner_sandbox::{Log, Needs, Shell, remove_all};
use darner_toolchains::{ECOSYSTEMS, Package};

use crate::Prover;

const TIME_LIMIT: Duration = Duration::from_secs(60 * 60);

/// How the user's machine reaches registries. Tests get none of these.
const ROUTE_VARIABLES: [&str; 10] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
];

impl Prover {
    /// Fetches every package's dependencies afresh. It needs a `Setup` with `preparing` set.
    pub fn prepare(&self, on_package: &dyn Fn(&str)) -> Result<Log> {
        let mut log = String::new();
        for package in &self.project.packages {
            on_package(&format!(
                "{} in {}",
                package.toolchain.name(),
                package.describe().path
            ));
            log.push_str(&self.prepare_package(package)?);
        }
        Ok(Log::new(&log))
    }

    fn prepare_package(&self, package: &Package) -> Result<String> {
        let store = &package.store;
        let marker = store.with_extension("complete");
        remove_all(&marker)?;
        remove_all(store)?;
        std::fs::create_dir_all(store).at(store)?;
        let needs = with_route_to_registries(&package.requirements.needs);
        let log = self.with_tree(self.base(), |workspace| {
            let shell = Shell::new(workspace, &package.folder, &needs, TIME_LIMIT, &self.cancel)
                .fetching_into(store);
            package.toolchain.prepare(&shell, store)?;
            Ok(shell.into_log())
        });
        match log {
            Ok(_) => std::fs::write(&marker, self.base().id()).at(&marker)?,
            Err(_) => remove_all(store)?,
        }
        log.map_err(|mut error| {
            error.message = darner_redact::redact(&error.message);
            error
        })
    }
}

fn with_route_to_registries(needs: &Needs) -> Needs {
    let mut needs = needs.clone();
    let own = ECOSYSTEMS.iter().flat_map(|it| it.registry_variables);
    for &name in ROUTE_VARIABLES.iter().chain(own) {
        // Install scripts are other people's code, so a password in a URL needs the user's leave.
        let value = std::env::var(name)
            .ok()
            .filter(|value| !darner_redact::holds_secret(value));
        needs
            .env
            .extend(value.map(|value| (name.to_owned(), value)));
    }
    needs
}
