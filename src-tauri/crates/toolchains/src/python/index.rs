//! How the user's pip and uv reach their packages, without the passwords.

use std::fs;
use std::path::PathBuf;

use darner_domain::pattern;
use darner_sandbox::{Needs, host};

/// Beside those that every ecosystem is given.
const ROUTE_VARIABLES: [&str; 8] = [
    "PIP_NO_INDEX",
    "PIP_TRUSTED_HOST",
    "UV_INDEX",
    "UV_INDEX_URL",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
    "UV_NATIVE_TLS",
    "UV_PYTHON_INSTALL_MIRROR",
];

pattern!(
    PIP_ROUTE =
        r"(?m)^(index[-_]url|extra[-_]index[-_]url|trusted[-_]host|cert)[ \t]*[=:][ \t]*(\S.*)$"
);

pub(super) fn route() -> Needs {
    let mut needs = Needs::default();
    let variable = |name: &str| Some((name.to_owned(), std::env::var(name).ok()?));
    let routes = pip_settings().chain(ROUTE_VARIABLES.into_iter().filter_map(variable));
    needs
        .env
        .extend(routes.filter(|(_, value)| !darner_redact::holds_secret(value)));
    let local = ["PIP_FIND_LINKS", "UV_FIND_LINKS"].into_iter();
    for (_, folders) in local.filter_map(variable) {
        let folders = folders.split([' ', ',']).map(PathBuf::from);
        needs.read.extend(folders.filter(|it| it.is_absolute()));
    }
    needs
}

/// The mirror that pip is configured with, as variables: the sandbox shows none of these files.
fn pip_settings() -> impl Iterator<Item = (String, String)> {
    let files = [
        PathBuf::from("/etc/pip.conf"),
        host::home().join(".pip/pip.conf"),
        host::folder("XDG_CONFIG_HOME", ".config").join("pip/pip.conf"),
    ];
    files
        .into_iter()
        .flat_map(fs::read_to_string)
        .flat_map(|text| {
            let settings = PIP_ROUTE.captures_iter(&text).map(|found| {
                let name = found[1].to_uppercase().replace('-', "_");
                (format!("PIP_{name}"), found[2].trim().to_owned())
            });
            settings.collect::<Vec<_>>()
        })
}
