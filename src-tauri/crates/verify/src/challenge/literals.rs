//! The values that a test gives to the code, read from its text. Syntax trees do not look inside
//! macros and annotations, where tests keep most of them.

use std::ops::Range;

use darner_domain::{Variation, pattern};
use darner_syntax::Language;

use super::neighbours::{Hints, shortened};

pattern!(
    TOKEN = r#"(?s)""".*?"""|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//|[\w$][\w$.]*!?|[-=]>|[=!<>]=+|\S"#
);
pattern!(
    NUMBER = r"^(-?(?:0|[1-9][0-9_]*)(?:\.[0-9]+)?)(_?[iuf](?:[0-9]+|size)|[LlFfDdn]|[uU][lL]{0,2}|LL)?$"
);
pattern!(PIECE = r"\\u\{\w+\}|\\u\w{4}|\\x\w{2}|\\.|.");
pattern!(FORMAT = r"%[-+#0-9.]*[vqdsfw]|\{:?\??\}");
// Calls whose own arguments say what is expected, or describe the test.
pattern!(
    CHECK = r"(?i)^(assert\w*|expect\w*|\w*equals?\w*|to(be|match|throw|have|contain)\w*|is(true|false|nil|null)|should\w*|raises|throws|rejects|error|fatal|fail|log|skip|print|panic|run|test|it|displayname)(f|ln)?!?$"
);
// Those of Catch2, and the matchers of GoogleTest. In another case they are often the project's own.
pattern!(
    CHECK_IN_CPP = r"^((REQUIRE|CHECK|TEST_CASE|TEST_ASSERT)\w*|SCENARIO|SECTION|(AND_)?(GIVEN|WHEN|THEN)|INFO|SCOPED_TRACE|Approx|Within(Abs|Rel)|\w*ElementsAre\w*|(Str|Double|Float)?(Eq|Ne|Near)|[LG][te]|HasSubstr|SizeIs|Contains\w*|StartsWith|EndsWith)$"
);
// Calls that only hold values.
pattern!(
    WRAPPER = r"^(Some|Ok|Err|of|asList|from|CsvSource|ValueSource|approx|param)?$|^(?:if|for|in|return|while)$"
);
pattern!(EXPECTED = r"(?i)^(want|expect|name$|desc|id$|ids$|match$|msg$|message$)");

#[derive(Debug, PartialEq)]
pub(super) enum Value {
    /// With the suffix for its type.
    Number(f64, String),
    /// As it is written, without its quotes.
    Text(String),
    /// What stands between the commas.
    List(Vec<String>),
}

#[derive(Debug)]
pub(super) struct Literal {
    /// Without quotes or brackets.
    pub(super) bytes: Range<usize>,
    pub(super) value: Value,
    /// The outermost call to the code that it is an argument of.
    pub(super) call: Option<Range<usize>>,
}

/// A bracket that is open.
struct Group {
    /// Of the name before it.
    start: usize,
    inside: usize,
    role: Role,
    /// How many literals came before it.
    earlier: usize,
    is_a_list: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Call,
    Check,
    Data,
    Expected,
    /// The names of a table's columns. Its rows follow the first comma.
    Heading,
}

impl Literal {
    /// What to write in its place, the most telling first.
    pub(super) fn neighbours(&self, hints: &Hints) -> Vec<(String, Variation)> {
        match &self.value {
            Value::Number(number, suffix) => {
                let has_point = suffix.starts_with('.');
                let near = hints
                    .of_number(*number, if has_point { 0.5 } else { 1.0 })
                    .into_iter();
                let written = |it: f64| match has_point {
                    true => format!("{it:?}{}", &suffix[1..]),
                    false => format!("{}{suffix}", it as i64),
                };
                near.map(|(it, kind)| (written(it), kind)).collect()
            }
            Value::Text(text) => {
                hints.of_text(&Vec::from_iter(PIECE.find_iter(text).map(|it| it.as_str())))
            }
            Value::List(items) => {
                let mut all = shortened(items);
                all.push(items.iter().rev().cloned().collect());
                all.push([&items[..], &items[..1]].concat());
                all.retain(|it| it != items);
                all.dedup();
                let kind = |is_empty| {
                    if is_empty {
                        Variation::Emptied
                    } else {
                        Variation::Near
                    }
                };
                all.iter()
                    .map(|it| (it.join(", "), kind(it.is_empty())))
                    .collect()
            }
        }
    }
}

/// Those of `code` that seem to be inputs, and not what a check expects or says.
pub(super) fn inputs_in(code: &str, language: &Language) -> Vec<Literal> {
    let tokens = tokens_of(code, language);
    let text = |index: Option<usize>| {
        index
            .and_then(|it| tokens.get(it))
            .map_or("", |it| &code[it.clone()])
    };
    let (mut found, mut open): (Vec<Literal>, Vec<Group>) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let (own, before) = (&code[token.clone()], |back: usize| {
            text(index.checked_sub(back))
        });
        let is_compared =
            |it: &str| it.len() > 1 && it.ends_with('=') || ["<", ">", "is"].contains(&it);
        let is_expected = |back: usize| {
            is_compared(before(back))
                || ["=", ":"].contains(&before(back))
                    && EXPECTED.is_match(before(back + 1 + usize::from(before(back + 1) == ":")))
        };
        let context = open
            .iter()
            .rev()
            .map(|it| it.role)
            .find(|it| *it != Role::Data);
        let is_input = matches!(context, None | Some(Role::Call));
        if ["(", "[", "{"].contains(&own) {
            let callee = Some(before(1))
                .filter(|it| it.starts_with(|it: char| it.is_alphabetic() || it == '_'));
            let name = callee
                .unwrap_or_default()
                .rsplit('.')
                .next()
                .unwrap_or_default();
            let role = match own {
                _ if is_expected(1 + usize::from(callee.is_some()))
                    && (own != "(" || WRAPPER.is_match(name) || !is_compared(before(2))) =>
                {
                    Role::Expected
                }
                _ if context == Some(Role::Expected) => Role::Data,
                "(" if name == "parametrize" => Role::Heading,
                "(" if CHECK.is_match(name) => Role::Check,
                "(" if language.is_native() && CHECK_IN_CPP.is_match(name) => Role::Check,
                "(" if !WRAPPER.is_match(name) => Role::Call,
                // The body of a function that a check is given.
                "{" if [")", "=>", "->"].contains(&before(1)) => Role::Call,
                _ => Role::Data,
            };
            open.push(Group {
                start: if callee.is_some() && own == "(" {
                    tokens[index - 1].start
                } else {
                    usize::MAX
                },
                inside: token.end,
                role,
                earlier: found.len(),
                is_a_list: is_input && role == Role::Data && (own != "(" || !name.is_empty()),
            });
        } else if [")", "]", "}"].contains(&own) {
            let Some(group) = open.pop() else { continue };
            let inside = &code[group.inside..token.start];
            let items = Vec::from_iter(inside.split(',').map(|it| it.trim().to_owned()));
            let is_literal = |it: &String| value_of(it, language).is_some();
            let is_of_one_kind = items
                .iter()
                .all(|it| it.starts_with(['"', '\'']) == items[0].starts_with(['"', '\'']));
            if group.is_a_list && items.len() > 1 && items.iter().all(is_literal) && is_of_one_kind
            {
                let (bytes, value) = (group.inside..token.start, Value::List(items));
                found.insert(
                    group.earlier,
                    Literal {
                        bytes,
                        value,
                        call: None,
                    },
                );
            }
            if group.role == Role::Call && group.start != usize::MAX {
                found[group.earlier..]
                    .iter_mut()
                    .for_each(|it| it.call = Some(group.start..token.end));
            }
        } else if own == "," {
            let heading = open.last_mut().filter(|it| it.role == Role::Heading);
            heading.into_iter().for_each(|it| it.role = Role::Data);
        } else if is_input && !is_expected(1) && !is_compared(text(Some(index + 1))) {
            let is_negative =
                before(1) == "-" && ["(", "[", "{", ",", "=", ":"].contains(&before(2));
            let whole = if is_negative {
                tokens[index - 1].start..token.end
            } else {
                token.clone()
            };
            let is_a_key = text(Some(index + 1)) == ":"
                || before(1) == "["
                    && before(2).ends_with(|it: char| it.is_alphanumeric() || it == ')')
                    && text(Some(index + 1)) == "]";
            found.extend(
                value_of(&code[whole.clone()], language)
                    .filter(|_| !is_a_key)
                    .map(|value| Literal {
                        bytes: if matches!(value, Value::Text(_)) {
                            whole.start + 1..whole.end - 1
                        } else {
                            whole
                        },
                        value,
                        call: None,
                    }),
            );
        }
    }
    found
}

fn tokens_of(code: &str, language: &Language) -> Vec<Range<usize>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(found) = TOKEN.find_at(code, at) {
        let is_a_lifetime =
            found.as_str().starts_with('\'') && !language.quotes.contains('\'') && found.len() > 4;
        at = if found.as_str() == language.comment {
            code[found.end()..]
                .find('\n')
                .map_or(code.len(), |it| found.end() + it)
        } else if is_a_lifetime {
            found.start() + 1
        } else {
            tokens.push(found.range());
            found.end()
        };
    }
    tokens
}

fn value_of(token: &str, language: &Language) -> Option<Value> {
    if let Some(parts) = NUMBER.captures(token) {
        let point = if parts[1].contains('.') { "." } else { "" };
        let suffix = format!("{point}{}", parts.get(2).map_or("", |it| it.as_str()));
        return Some(Value::Number(
            parts[1].replace('_', "").parse().ok()?,
            suffix,
        ));
    }
    let quote = token
        .chars()
        .next()
        .filter(|it| language.quotes.contains(*it))?;
    let text = token.strip_prefix(quote)?.strip_suffix(quote)?;
    (!text.starts_with(quote) && !FORMAT.is_match(text)).then(|| Value::Text(text.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inputs(path: &str, code: &str) -> Vec<String> {
        let found = inputs_in(code, Language::of(path).unwrap());
        found
            .iter()
            .map(|it| code[it.bytes.clone()].to_owned())
            .collect()
    }

    #[test]
    fn what_a_test_gives_is_told_from_what_it_expects() {
        for (path, code, expected) in [
            (
                "a.py",
                "assert f('a', -2)[0] == [3, 4]  # g(5)",
                &["a", "-2"][..],
            ),
            (
                "a.py",
                "expected = g(1)\nwith pytest.raises(E, match='x'):\n  f({'k': 2.5})",
                &["2.5"],
            ),
            (
                "a.py",
                "@mark.parametrize(('a', 'b'), [(1, 'x')], ids=['n'])",
                &["1", "x"],
            ),
            (
                "a.rs",
                "fn t<'a>(x: &'a str) { assert_eq!(f(&[1u8, 2]), Some(3), \"no\"); }",
                &["1u8, 2", "1u8", "2"],
            ),
            (
                "a.go",
                "for _, c := range []T{{name: \"n\", in: \"a\", want: 1}} { if f(c.in) != 2 { t.Errorf(\"got %d\", 3) } }",
                &["a"],
            ),
            (
                "a.cpp",
                "TEST_CASE(\"n\", \"[t]\") { SECTION(\"s\") { REQUIRE(f(2u) == 3); EXPECT_THAT(g(4), Eq(5)); } }",
                &["2u", "4"],
            ),
            (
                "A.java",
                "assertEquals(3, new A(1L).f(\"a\\n\"));",
                &["1L", "a\\n"],
            ),
            (
                "a.js",
                "test('t', () => { expect(f(7)).toBe(8); assert.throws(() => g('x')); })",
                &["7", "x"],
            ),
        ] {
            assert_eq!(inputs(path, code), expected, "{code}");
        }
    }

    #[test]
    fn a_number_keeps_its_type() {
        let code = "check(f(2.0f32, 3u8))";
        let found = inputs_in(code, Language::of("a.rs").unwrap());
        let second = |it: &Literal| it.neighbours(&Hints::default()).swap_remove(1).0;
        assert_eq!(Vec::from_iter(found.iter().map(second)), ["0.0f32", "0u8"]);
    }
}
