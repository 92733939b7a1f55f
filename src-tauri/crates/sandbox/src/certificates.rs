//! The user's own certificate authorities, which fetching needs behind a company's proxy.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::host;

const VARIABLES: [&str; 7] = [
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// The files of certificates that `env` names. One that also holds a key stays out.
pub(crate) fn named_in(env: &BTreeMap<String, String>) -> Vec<PathBuf> {
    let values = VARIABLES.iter().filter_map(|name| env.get(*name));
    let named = values.flat_map(std::env::split_paths);
    let files = named.filter(|it| it.is_absolute()).flat_map(|path| {
        let inside = host::names_in(&path).into_iter().map(|it| path.join(it));
        Vec::from_iter(inside.chain([path.clone()]))
    });
    let holds_only_certificates = |file: &PathBuf| {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        text.contains("CERTIFICATE-----") && !text.contains("PRIVATE KEY")
    };
    Vec::from_iter(files.filter(|it| it.is_file() && holds_only_certificates(it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn certificates_come_in_and_keys_do_not() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        let certificate = "-----BEGIN CERTIFICATE-----\n";
        let authority = file("ca.pem", certificate);
        let client = file("client.pem", &format!("{certificate}BEGIN PRIVATE KEY"));
        file("notes", "password");
        for (name, path, expected) in [
            ("SSL_CERT_DIR", folder.path(), vec![authority.clone()]),
            ("PIP_CERT", &authority, vec![authority.clone()]),
            ("PIP_CERT", &client, vec![]),
            ("OTHER", &authority, vec![]),
        ] {
            let env = [(name.to_owned(), path.display().to_string())];
            assert_eq!(named_in(&env.into()), expected, "{name}");
        }
    }
}
