//! Values as people and spreadsheets read them.

use serde::Serialize;

/// The name that an enum's variant has in JSON. Empty for none.
pub fn name_of(value: impl Serialize) -> String {
    serde_json::json!(value)
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Rounded up, as in `12 s`.
pub fn in_seconds(time: std::time::Duration) -> String {
    format!("{} s", time.as_secs_f64().ceil())
}

/// A spreadsheet takes a cell that starts with one of these for a formula.
pub fn as_cell(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    words
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// In a row. GitHub does not take a much longer run for the start of a code span.
pub const MOST_BACKTICKS: usize = 40;

/// In Markdown, where no text gets out of it.
pub fn code_span(text: &str) -> String {
    let (line, mut run) = (one_line(text), 0);
    let text = String::from_iter(line.chars().filter(|it| {
        run = if *it == '`' { run + 1 } else { 0 };
        run <= MOST_BACKTICKS
    }));
    let longest = text
        .split(|it| it != '`')
        .map(str::len)
        .max()
        .unwrap_or_default();
    let fence = "`".repeat(longest + 1);
    format!("{fence} {text} {fence}")
}

/// Prices are in US dollars. A small amount never reads as nothing.
pub fn dollars(amount: f64) -> String {
    match amount > 0.0 && amount < 0.005 {
        true => "under $0.01".to_owned(),
        false => format!("${amount:.2}"),
    }
}

/// In the one unit that suits it.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.0} h", seconds / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_gets_out_of_a_code_span() {
        assert_eq!(code_span("a"), "` a `");
        assert_eq!(
            code_span(&"`".repeat(100)).split(' ').next().unwrap().len(),
            41
        );
        assert_eq!(
            code_span("``` @all\r\n\n/merge `"),
            "```` ``` @all /merge ` ````"
        );
    }
}
