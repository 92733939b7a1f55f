//! Files that exist to hold secrets, and the values in them.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::looks::{is_literal, is_path, is_random};
use super::names::{self, Trust};
use super::{Kind, is_secret_name, listed, secrets};

const NAMES: &str = ".envrc .pgpass pgpass.conf .netrc _netrc .npmrc .pypirc .git-credentials \
    .htpasswd .my.cnf .s3cfg .boto .dockercfg .vault-token .vault_pass .dev.vars kubeconfig \
    id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk auth.json token.json \
    local.settings.json keystore.properties";
const EXTENSIONS: &str = "env pem key p8 p12 pfx jks keystore ppk kdbx keytab ovpn tfstate tfvars \
    secret secrets token kubeconfig";
const SETTINGS: &str = "json yml yaml toml ini cfg conf properties xml txt";
/// A file with one of these in its name shows the form, and has no real values.
const SAMPLES: &str = "example examples sample template tmpl tpl dist defaults schema pub public";
const CODE: &str = "py js ts mjs cjs jsx tsx go rs java rb php md";
/// A shorter value would be found in ordinary text.
const SHORTEST: usize = 4;

/// Whether a file is made to hold secrets, by its relative path alone.
pub fn is_secret_file(path: &str) -> bool {
    let path = path.replace('\\', "/").to_ascii_lowercase();
    let mut parts = path.rsplit('/');
    let (name, folder) = (
        parts.next().unwrap_or_default(),
        parts.next().unwrap_or_default(),
    );
    let name = [".backup", ".bak", ".old", "~"]
        .iter()
        .fold(name, |name, it| name.trim_end_matches(it));
    let (stem, extension) = name
        .rsplit_once('.')
        .filter(|it| !it.0.is_empty())
        .unwrap_or((name, ""));
    if name.split(['.', '-', '_']).any(|it| listed(SAMPLES, it)) || listed(CODE, extension) {
        return false;
    }
    let is_settings = extension.is_empty() || listed(SETTINGS, extension);
    let says_so = stem
        .split(['.', '-', '_'])
        .any(|it| listed("secret secrets credentials", it))
        || stem.replace(['-', '_'], "").contains("serviceaccount") && extension == "json"
        || listed("secrets .secrets", folder)
        || listed(
            ".kube/config .docker/config.json",
            &format!("{folder}/{name}"),
        );
    let is_dotenv = name
        .strip_prefix(".env")
        .is_some_and(|it| it.is_empty() || it.starts_with(['.', '-', '_']));
    is_dotenv || listed(NAMES, name) || listed(EXTENSIONS, extension) || is_settings && says_so
}

/// The secret values in such a file, each once. Settings such as a host's name are left out.
pub fn values_in_file(path: &str, text: &str) -> Vec<String> {
    let mut values: Vec<&str> = Vec::new();
    for found in secrets(text) {
        let value = &text[found.range];
        match found.kind {
            Kind::PrivateKey => values.extend(key_lines(value)),
            _ => values.push(value),
        }
    }
    let lines = text
        .lines()
        .map(str::trim)
        .filter(|it| !it.starts_with('#'));
    if path.contains("pgpass") {
        values.extend(lines.filter_map(|line| line.splitn(5, ':').nth(4)));
    } else if path.ends_with("netrc") {
        let words: Vec<&str> = lines.flat_map(str::split_whitespace).collect();
        let pairs = words.windows(2).filter(|it| it[0] == "password");
        values.extend(pairs.map(|it| it[1].trim_matches('"')));
    } else if is_one_token(text.trim()) {
        values.push(text.trim());
    } else if !text.trim_start().starts_with("-----BEGIN") {
        values.extend(lines.filter_map(setting));
    }
    let decoded: Vec<_> = values.iter().filter_map(|it| decoded(it)).collect();
    values.extend(decoded.iter().map(String::as_str));
    let mut seen = std::collections::HashSet::new();
    values.retain(|it| it.len() >= SHORTEST && is_literal(it) && seen.insert(*it));
    values.into_iter().map(str::to_owned).collect()
}

/// The password as a program would print it. Docker and npm keep `user:password` in Base64, and
/// git keeps it escaped in a URL.
fn decoded(value: &str) -> Option<String> {
    match BASE64_STANDARD.decode(value) {
        Ok(pair) => Some(str::from_utf8(&pair).ok()?.split_once(':')?.1.to_owned()),
        Err(_) => Some(percent_decode_str(value).decode_utf8().ok()?.into_owned()),
    }
}

fn key_lines(key: &str) -> impl Iterator<Item = &str> {
    let lines = key.split("\\n").flat_map(str::lines);
    lines
        .map(|it| it.trim_matches(|it: char| it.is_whitespace() || "\"',\\".contains(it)))
        .filter(|it| it.len() >= 16 && !it.contains([' ', '-']))
}

fn is_one_token(text: &str) -> bool {
    let is_setting = text.trim_end_matches('=').contains(['=', '"', '{']) || text.contains("://");
    let is_empty_setting = text
        .strip_suffix('=')
        .is_some_and(|it| !it.contains(char::is_lowercase));
    !text.contains(char::is_whitespace) && !is_setting && !is_empty_setting
}

/// Here nothing is code. So a secret's name is enough, and so is a long random value.
fn setting(line: &str) -> Option<&str> {
    let (name, value) = line.split_once(['=', ':'])?;
    let name = name
        .trim()
        .trim_start_matches("export ")
        .trim_matches(['"', '\'']);
    let value = value.trim();
    let value = match value.chars().next()? {
        quote @ ('"' | '\'') => &value[1..value.rfind(quote).filter(|&end| end > 0)?],
        _ => value.split(" #").next()?.trim_end().trim_end_matches(','),
    };
    let is_named = is_secret_name(name) && names::secret(name)?.1 >= Trust::Likely;
    let is_public = names::words(name).last().is_some_and(|it| {
        listed("id host hostname url name user email region bucket version sha commit model image lineage", it)
    });
    let is_key = value.len() >= 16 && is_random(value) && !is_public && !value.contains('"');
    (is_key || is_named && !is_path(value))
        .then_some(value)
        .filter(|it| !it.contains("PRIVATE KEY"))
}
