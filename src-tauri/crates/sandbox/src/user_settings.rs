//! The settings of this machine that change how a project builds and tests. A run without them
//! could pass where the user's own fails, so they come into the sandbox, unless they look secret.

use darner_domain::pattern;
use darner_redact::holds_secret;

pattern!(ABSOLUTE_PATH = r#"(?:^|[=:"'])(/[^/].*)"#);
/// The user's value of a variable that holds a tool's options.
pub fn options(variable: &str) -> Option<String> {
    let kept = usable_options(&std::env::var(variable).ok()?);
    (!kept.is_empty()).then_some(kept)
}

/// Without secrets, and without options that name a file which the sandbox lacks. Such a file is
/// a tool of this machine, such as an editor's debugger.
pub fn usable_options(text: &str) -> String {
    let is_flag = |word: &&str| word.starts_with('-') && !word.contains('=');
    let mut kept: Vec<&str> = Vec::new();
    for word in text.split_whitespace() {
        let path = ABSOLUTE_PATH.captures(word);
        let flag = kept
            .last()
            .filter(|it| is_flag(it) && !word.starts_with('-'));
        let option = flag.map_or_else(|| word.to_owned(), |flag| format!("{flag} {word}"));
        if path.is_none_or(|it| it[1].starts_with("/usr/")) && !holds_secret(&option) {
            kept.push(word);
        } else if flag.is_some() {
            kept.pop();
        }
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_lose_only_their_secrets_and_the_files_of_this_machine() {
        for (given, expected) in [
            ("-D warnings -L /usr/lib", "-D warnings -L /usr/lib"),
            (
                "--require \"/opt/editor/boot.js\" --throw-deprecation -r ./setup.js",
                "--throw-deprecation -r ./setup.js",
            ),
            (
                "-ea -javaagent:/opt/agent.jar -Dmode=strict",
                "-ea -Dmode=strict",
            ),
            ("-Dhttps.proxyPassword=Zq8hunter2 -Xss1m", "-Xss1m"),
            ("-x --db-password Zq8hunter2 -W error", "-x -W error"),
            ("Europe/Berlin", "Europe/Berlin"),
        ] {
            assert_eq!(usable_options(given), expected);
        }
    }
}
