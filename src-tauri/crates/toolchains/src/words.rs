//! Splits a line for `sh` into commands and words. Words keep their quotes, so that joining them
//! with spaces gives a line that means the same.

const COMPOUND: [&str; 6] = ["if", "for", "while", "until", "case", "{"];

/// The commands between `&&`, `;` and line ends. A line with a compound command is one word.
pub(crate) fn commands(line: &str) -> Vec<Vec<String>> {
    let words = split(line);
    let commands: Vec<_> = words
        .split(|word| word == "&&" || word == ";")
        .filter(|command| !command.is_empty())
        .map(<[String]>::to_vec)
        .collect();
    let is_compound = |command: &Vec<String>| COMPOUND.contains(&command[0].as_str());
    match commands.iter().any(is_compound) {
        true => vec![vec![line.to_owned()]],
        false => commands,
    }
}

/// Whether a command only sets the folder or variables for those after it.
pub(crate) fn sets_context(command: &[String]) -> bool {
    let is_builtin = |first: &String| ["cd", "export", "set", "unset", "."].contains(&&**first);
    command.first().is_some_and(is_builtin) || command.iter().all(|word| is_assignment(word))
}

pub(crate) fn split(line: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let (mut quote, mut depth) = (None, 0usize);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        let mut text = letter.to_string();
        let mut is_operator = false;
        match (letter, quote) {
            ('\\', None | Some('"' | '`')) => text.extend(letters.next()),
            (_, Some(open)) => quote = (letter != open).then_some(open),
            ('\'' | '"' | '`', None) => quote = Some(letter),
            ('(', None) => depth += 1,
            (')', None) => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            (' ' | '\t', None) => (text, is_operator) = (String::new(), true),
            (';' | '\n', None) => (text, is_operator) = (";".to_owned(), true),
            ('&' | '|', None) => {
                text.extend(letters.next_if_eq(&letter));
                is_operator = text != "&";
            }
            _ => {}
        }
        match words.last_mut() {
            Some(word) if !is_operator => word.push_str(&text),
            _ => words.extend([text, String::new()]),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(crate) fn unquoted(word: &str) -> String {
    match shlex::split(word).as_deref() {
        Some([plain]) => plain.clone(),
        _ => word.to_owned(),
    }
}

pub(crate) fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// The name of the program that `word` starts: `jest` for `node_modules/jest/bin/jest.js`.
pub(crate) fn program(word: &str) -> String {
    let path = unquoted(word);
    let file = path.rsplit('/').next().unwrap_or_default();
    let mut stems = [".js", ".mjs", ".cjs"]
        .iter()
        .filter_map(|ending| file.strip_suffix(ending));
    stems.next().unwrap_or(file).to_owned()
}

pub(crate) fn is_assignment(word: &str) -> bool {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    unquoted(word)
        .split_once('=')
        .is_some_and(|(name, _)| !name.is_empty() && name.chars().all(is_in_name))
}

/// The words up to the first pipe, `||` or redirection.
pub(crate) fn before_operators(words: &[String]) -> &[String] {
    let is_operator = |word: &String| {
        word.trim_start_matches(['1', '2'])
            .starts_with(['|', '&', '<', '>'])
    };
    &words[..words.iter().position(is_operator).unwrap_or(words.len())]
}

/// How many of the first words are options, or values of those that `valued` lists.
pub(crate) fn options(words: &[String], valued: &str) -> usize {
    let mut count = 0;
    while let Some(option) = words.get(count).filter(|word| word.starts_with('-')) {
        count += 1 + usize::from(valued.split_whitespace().any(|it| it == option));
    }
    count.min(words.len())
}

/// `words` without the `switches`, and without the `valued` options and their values.
pub(crate) fn without(words: &[String], switches: &[&str], valued: &[&str]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let name = word.split('=').next().unwrap_or(word);
        if valued.contains(&word.as_str()) {
            words.next();
        } else if switches.contains(&word.as_str()) {
            words.next_if(|value| {
                ["true", "false"].contains(&value.as_str()) || value.parse::<u32>().is_ok()
            });
        } else if !switches.contains(&name) && !valued.contains(&name) {
            kept.push(word.clone());
        }
    }
    kept
}

/// The words of a command line, unless it needs a shell to mean what it says.
pub(crate) fn plain_words(command: &str) -> Option<Vec<String>> {
    shlex::split(command).filter(|_| !command.contains(['|', '&', ';', '<', '>', '$', '`', '\n']))
}

/// The quotation mark that a source file mostly uses.
pub fn usual_quote(text: &str) -> char {
    match text.matches('\'').count() > text.replace("\"\"\"", "").matches('"').count() {
        true => '\'',
        false => '"',
    }
}
