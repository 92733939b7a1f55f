//! Tells failures that come from the sandbox or the machine from those that come from the code.

use darner_domain::{Failure, pattern};

pattern!(
    NO_NETWORK = r"(?i)network is unreachable|failure in name resolution|name or service not known|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b|UnknownHostException|no such host|dial tcp: lookup|failed to lookup address|connection refused"
);
pattern!(
    NO_MODULE = r#"No module named '([\w-]+)|Cannot find (?:module|package) ['"](@?\w[^'"]*)['"]|Failed to resolve import "(@?\w[^"]*)""#
);
pattern!(READ_ONLY = r"(?i)read-only file system|\bEROFS\b|no space left on device");

/// What is missing and how to supply it, if no change to the code is called for. `paths` are the
/// repository's.
pub(crate) fn obstacle(failure: &Failure, paths: &[String]) -> Option<String> {
    let said = failure.headline() + &failure.message;
    if NO_NETWORK.is_match(&said) {
        return Some("It needs a server that the sandbox cannot reach. `darner allow --network` lets this repository's tests use the network.".to_owned());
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
    (!is_the_projects).then(|| format!("It needs `{module}`, which is not installed. Install it, or let `darner prepare` fetch the dependencies."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_machine_lacks_is_an_obstacle() {
        let paths = ["shop/cart.py".to_owned()];
        let cases = [
            ("[Errno 101] Network is unreachable", true),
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
