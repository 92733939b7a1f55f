//! The commands of a nox session that only lists them. `noxfile.py` is code, and is never run.

use darner_domain::pattern;

use super::{Declared, Files, assignment, word};
use crate::recipe::{Step, Steps};

const FOR_TESTS: [&str; 6] = ["tests", "test", "unit", "unit_tests", "pytest", "run_tests"];

pattern!(
    SESSION = r"(?m)^@(?:nox\.|nox_\w+\.)?session\b(?<options>(?s:.*?))^def (?<name>\w+)\(\s*(?<session>\w+)(?s:.*?):[ \t]*(?:#.*)?\n(?<body>(?:[ \t].*\n|\r?\n)*)"
);
pattern!(RENAMED = r#"\bname\s*=\s*["']([\w-]+)["']"#);
pattern!(
    TOKEN = r##"(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.]+|\n[ \t]*|\S"##
);

pub(super) fn read(files: Files<'_>, wanted: Option<&str>) -> Option<Declared> {
    let text = files.text("noxfile.py")? + "\n";
    let sessions = Vec::from_iter(SESSION.captures_iter(&text).map(|found| {
        let renamed = RENAMED
            .captures(&found["options"])
            .map(|it| it[1].to_owned());
        (renamed.unwrap_or_else(|| found["name"].to_owned()), found)
    }));
    let names = wanted.map_or(FOR_TESTS.to_vec(), |it| vec![it]);
    let session = |name: &&str| sessions.iter().find(|(own, _)| own == name);
    let (name, found) = names.iter().find_map(session)?;
    Some(Declared {
        shown: format!("nox -s {name}"),
        steps: steps(files.start(), &found["session"], &found["body"]),
    })
}

fn steps(mut start: Step, session: &str, body: &str) -> Steps {
    let body = format!("\n{}", body.replace(&format!("{session}."), "session."));
    let (statements, mut steps) = (statements(&body), Vec::new());
    let top = statements.first().map_or(0, |(indent, _)| *indent);
    for (indent, tokens) in &statements {
        let unknown = || tokens.concat();
        let matters = |token: &&str| {
            [
                "session.run",
                "session.chdir",
                "session.cd",
                "session.env",
                "session",
                "return",
            ]
            .contains(token)
                || token.starts_with("session.env.")
        };
        match tokens[..] {
            _ if !tokens.iter().any(matters) => {}
            _ if *indent > top => return Err(unknown()),
            ["session.run", "(", ref arguments @ .., ")"] => {
                steps.extend(start.followed_by(&command(arguments).ok_or_else(unknown)?)?);
            }
            ["session.chdir" | "session.cd", "(", folder, ")"] => {
                start.enter(literal(folder).ok_or_else(unknown)?)?;
            }
            ["session.env", "[", name, "]", "=", value] => {
                let (name, value) = literal(name).zip(literal(value)).ok_or_else(unknown)?;
                start.variables.push(assignment(name, value));
            }
            _ => return Err(unknown()),
        }
    }
    Ok(steps)
}

/// The tokens of each logical line, with its indentation.
fn statements(body: &str) -> Vec<(usize, Vec<&str>)> {
    let (mut statements, mut depth) = (Vec::<(usize, Vec<&str>)>::new(), 0);
    for token in TOKEN.find_iter(body).map(|it| it.as_str()) {
        depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
        if token.starts_with('\n') {
            statements.extend((depth == 0).then_some((token.len(), Vec::new())));
        } else if let Some((_, tokens)) = statements.last_mut().filter(|_| !token.starts_with('#'))
        {
            tokens.push(token);
        }
    }
    statements.retain(|(_, tokens)| !tokens.is_empty());
    statements
}

/// The line that `session.run` starts, if each of its arguments is written out.
fn command(mut tokens: &[&str]) -> Option<String> {
    let (mut variables, mut words) = (Vec::new(), Vec::new());
    loop {
        tokens = match tokens {
            [] => return Some([variables, words].concat().join(" ")),
            ["," | "(" | ")" | "[" | "]" | "{" | "}" | "*", rest @ ..]
            | ["session.posargs", "or", rest @ ..]
            | ["session.posargs", rest @ ..]
            | ["env", "=", rest @ ..]
            | ["external" | "silent" | "log", "=", _, rest @ ..] => rest,
            [name, ":", value, rest @ ..] => {
                variables.push(assignment(literal(name)?, literal(value)?));
                rest
            }
            [text, rest @ ..] => {
                words.push(word(literal(text)?));
                rest
            }
        };
    }
}

fn literal(token: &str) -> Option<&str> {
    let text = token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    (!text.contains('\\')).then_some(text)
}
