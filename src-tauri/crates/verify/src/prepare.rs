//! The one step that has the network: it fetches dependencies into Darner's cache.

use std::path::Path;
use std::time::Duration;

use darner_domain::{IoContext, Result};

use crate::needs::Needs;
use crate::project::Package;
use crate::shell::Shell;
use crate::workspace::remove_all;
use crate::{Log, Prover};

const TIME_LIMIT: Duration = Duration::from_secs(60 * 60);

/// How the user's machine reaches registries. Tests get none of these.
const ROUTE_VARIABLES: [&str; 22] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
    "PIP_CERT",
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS",
    "UV_DEFAULT_INDEX",
    "npm_config_registry",
    "GOPROXY",
    "GOSUMDB",
    "GONOSUMDB",
    "GOFLAGS",
];

/// The marker lies beside the store, where the fetching code cannot write.
pub(crate) fn is_complete(store: &Path) -> bool {
    store.with_extension("complete").exists()
}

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
        let needs = with_route_to_registries(&package.needs);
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
    for name in ROUTE_VARIABLES {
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
