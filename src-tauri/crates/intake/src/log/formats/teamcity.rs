//! The service message by which any runner tells TeamCity of a failed test.

use darner_domain::pattern;
use regex::Captures;

use super::{Format, Found, never};
use crate::test_report::failure_of;

pub(super) static TEST_FAILED: Format = Format {
    opens: r"##teamcity\[testFailed ",
    continues: never,
    read: |block| {
        let attribute = |name: &str| {
            let mut all = pattern!(r" (\w+)='((?:[^|']|\|.)*)").captures_iter(&block.text);
            let value = all.find(|it| &it[1] == name)?.get(2)?.as_str();
            let unescaped = |it: &Captures| match &it[1] {
                "n" => "\n".to_owned(),
                "r" => String::new(),
                other => other.to_owned(),
            };
            Some(
                pattern!(r"\|(.)")
                    .replace_all(value, unescaped)
                    .into_owned(),
            )
        };
        let [message, details] = ["message", "details"].map(|it| attribute(it).unwrap_or_default());
        let failure = attribute("name").map(|test| failure_of(&test, &message, &details));
        failure.map(Found::Failure).into_iter().collect()
    },
};
