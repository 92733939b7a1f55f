mod files;
mod personal;
mod properties;
mod secrets;

use super::Found;

fn masked(text: &str, find: fn(&str) -> Vec<Found>, placeholder: &str) -> String {
    let mut result = text.to_owned();
    for found in find(text).into_iter().rev() {
        result.replace_range(found.range, placeholder);
    }
    result
}

/// Lists every case that fails, and not only the first.
fn assert_none(failures: impl Iterator<Item = String>) {
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// One case on each line. `⏎` is a line break inside a case.
fn cases(list: &str) -> impl Iterator<Item = String> {
    let lines = list.lines().filter(|it| !it.is_empty());
    lines.map(|it| it.replace('⏎', "\n"))
}
