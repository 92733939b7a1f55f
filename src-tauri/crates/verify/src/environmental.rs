//! Tells failures that come from the sandbox or the machine from those that come from the code.

use darner_domain::{Failure, Mention, Permission, Wanted, pattern};
use darner_sandbox::FIRST_OPEN_PORT;

use crate::Prover;

pattern!(
    NO_NETWORK = r"(?i)network is unreachable|failure in name resolution|name or service not known|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|UnknownHostException|no such host|dial tcp: lookup|failed to lookup address|connection refused|connect call failed|connection to server on socket|Connection to \S+ refused"
);
pattern!(
    NO_MODULE = r#"No module named '([\w-]+)|Cannot find (?:module|package) ['"](@?\w[^'"]*)['"]|Failed to resolve import "(@?\w[^"]*)""#
);
pattern!(NOT_PERMITTED = r"(?i)operation not permitted|\bEPERM\b|nodename nor servname");
pattern!(READ_ONLY = r"(?i)read-only file system|\bEROFS\b|no space left on device");

pattern!(
    LOCAL_PORT = r#"(?:localhost|127\.0\.0\.1|::1)[\]"')]{0,2}(?::|, |(?: \([\d.:]+\))?,? port[ =])(\d{2,5})\b"#
);

/// What the sandbox lacks.
pub(crate) struct Lack {
    /// What it is, and how to supply it.
    pub(crate) sentence: String,
    pub(crate) wanted: Option<Wanted>,
}

impl Lack {
    pub(crate) fn of(sentence: String, wanted: Wanted) -> Self {
        Self {
            sentence,
            wanted: Some(wanted),
        }
    }
}

impl Prover {
    /// `None` if a change to the code may be called for.
    pub(crate) fn lack_behind(&self, failure: &Failure, paths: &[String]) -> Option<Lack> {
        self.left_out.wanted_by(failure).or_else(|| {
            let wanted = |port| Wanted {
                ports: vec![port],
                ..Wanted::default()
            };
            Some(Lack {
                sentence: obstacle(failure, paths)?,
                wanted: refused_port(failure).map(wanted),
            })
        })
    }
}

fn refused_port(failure: &Failure) -> Option<u16> {
    let said = failure.headline() + &failure.message;
    LOCAL_PORT
        .captures(&said)
        .filter(|_| NO_NETWORK.is_match(&said))?[1]
        .parse()
        .ok()
        .filter(|it| *it >= FIRST_OPEN_PORT)
}

/// What is missing and how to supply it, if no change to the code is called for. `paths` are the
/// repository's.
pub(crate) fn obstacle(failure: &Failure, paths: &[String]) -> Option<String> {
    let said = failure.headline() + &failure.message;
    if cfg!(target_os = "macos") && NOT_PERMITTED.is_match(&said) {
        return Some(format!(
            "The macOS sandbox refused it a port or a file. If it starts a server of its own, run {loopback}. For one of yours, run {any_port}.",
            loopback = Mention::Allow(Permission::Loopback),
            any_port = Mention::Allow(Permission::AnyPort)
        ));
    } else if let Some(port) = refused_port(failure) {
        return Some(format!(
            "It needs a server on port {port}, which the sandbox cannot reach. A [[service]] in darner.toml starts one for each run. {allow} lets the tests reach yours, if it runs.",
            allow = Mention::Allow(Permission::Port(port))
        ));
    } else if NO_NETWORK.is_match(&said) {
        return Some(format!(
            "It needs a server that the sandbox cannot reach. A [[service]] in darner.toml starts one for each run. {any_port} lets the tests reach one on this machine, and {network} any.",
            network = Mention::Allow(Permission::Network),
            any_port = Mention::Allow(Permission::AnyPort)
        ));
    } else if READ_ONLY.is_match(&said) {
        return Some("It writes where the sandbox or the disk does not let it.".to_owned());
    }
    let module = NO_MODULE
        .captures(&said)?
        .iter()
        .skip(1)
        .flatten()
        .next()?
        .as_str()
        .to_owned();
    let is_named = |part: &str| part.split('.').next() == module.split('/').next();
    let is_the_projects = paths.iter().any(|path| path.split('/').any(is_named));
    (!is_the_projects).then(|| format!("It needs `{module}`, which is not installed. Install it, or let {prepare} fetch the dependencies.", prepare = Mention::Prepare))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_connection_names_its_port() {
        for (message, expected) in [
            ("connect ECONNREFUSED 127.0.0.1:6379", Some(6379)),
            (
                "connection to server at \"localhost\" (::1), port 5432 failed: Connection refused",
                Some(5432),
            ),
            (
                "[Errno 111] Connect call failed ('127.0.0.1', 5432)",
                Some(5432),
            ),
            (
                "dial tcp [::1]:3306: connect: connection refused",
                Some(3306),
            ),
            ("connect ECONNREFUSED 10.0.0.7:6379", None),
            ("connect ECONNREFUSED 127.0.0.1:80", None),
            ("expected localhost:8080", None),
        ] {
            let failure = Failure {
                message: message.into(),
                ..Failure::default()
            };
            assert_eq!(refused_port(&failure), expected, "{message}");
        }
    }

    #[test]
    fn only_what_the_machine_lacks_is_an_obstacle() {
        let paths = ["shop/cart.py".to_owned()];
        let cases = [
            ("[Errno 101] Network is unreachable", true),
            ("listen EPERM 127.0.0.1", cfg!(target_os = "macos")),
            ("No module named 'yaml'", true),
            ("Cannot find module 'left-pad' from 'a.js'", true),
            ("No module named 'shop.prices'", false),
            ("Cannot find module './prices'", false),
            ("ModuleNotFoundError: No module named 'shop'", false),
            ("FileNotFoundError: zerofs.txt", false),
            ("assert 3 == 4", false),
        ];
        for (message, expected) in cases {
            let failure = Failure {
                message: message.into(),
                ..Failure::default()
            };
            assert_eq!(obstacle(&failure, &paths).is_some(), expected, "{message}");
        }
    }
}
