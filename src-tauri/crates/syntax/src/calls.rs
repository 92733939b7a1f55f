//! How a test calls a function with plain data.

use darner_domain::{Example, Frame, SourceTree, pattern};
use regex::Regex;
use serde_json::Value;

use crate::{Function, Kind, Source, fill, identifiers, words};

/// One language's way to write such a test.
pub(crate) struct CallSyntax {
    /// One parameter, with the groups `name` and perhaps `type` and `optional`.
    pub(crate) parameter: fn() -> &'static Regex,
    /// The ways to write that there is no value, the usual one first.
    pub(crate) nothings: &'static [&'static str],
    /// A value as code of a type, which is empty if none is declared. `None` if it does not fit.
    pub(crate) literal: fn(&Callee, &Value, &str) -> Option<String>,
    /// Whether a test can name the function.
    pub(crate) is_reachable: fn(&Callee) -> bool,
    /// From the arguments of its object's constructor, and its own.
    pub(crate) call: fn(&Callee, &Surroundings, &str, &str) -> Example,
    /// The path of a file for tests whose `subject` is these words, and its text before the tests.
    pub(crate) test_file: fn(&Callee, &Surroundings, &[String]) -> (String, String),
    /// One test with its `snake` or `Title` name and its `body`, and what follows the last test.
    /// `None` where the toolchain adds tests in the style of the project's own.
    pub(crate) test: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Or the pattern that takes the argument apart.
    pub name: String,
    pub type_name: String,
    pub is_optional: bool,
    /// It belongs to the constructor of the function's object.
    pub is_constructors: bool,
    /// It can be passed only by its name.
    is_named: bool,
}

/// A function that a crash went through.
pub struct Callee {
    pub path: String,
    pub source: Source,
    pub function: Function,
    /// Those of the constructor come first. A receiver and variable arguments are left out.
    pub parameters: Vec<Parameter>,
    /// What stands before its name, from the start of that line or of its decorators.
    pub(crate) head: String,
    /// As written.
    pub(crate) parameter_list: String,
    /// How to write that there is no value.
    pub(crate) nothing: &'static str,
    syntax: &'static CallSyntax,
}

pub struct Surroundings<'a> {
    pub tree: &'a dyn SourceTree,
    /// The package's folder: empty, or with a trailing slash.
    pub package: &'a str,
    /// The path and the text of the package's test file that is closest to the function.
    pub neighbour: Option<(String, String)>,
}

impl Callee {
    /// The outermost function at `frame`, if Darner can write calls in its language. The crash's
    /// `message` may say which kind of absent value it met.
    pub fn at(tree: &dyn SourceTree, frame: &Frame, message: &str) -> Option<Self> {
        let source = Source::parse(&frame.file, &tree.file(&frame.file)?.bytes)?;
        let syntax = source.language().calls?;
        let function = function_at(&source, frame)?.clone();
        let (head, parameter_list) = signature(&source, &function)?;
        let constructor = source.definitions().iter().find(|it| {
            let is_one = source.language().constructors.contains(&&*it.short_name)
                || it.owner.as_ref() == Some(&it.short_name);
            is_one && it.owner == function.owner && **it != function
        });
        let is_static = pattern!(r"\bstatic\b|@(?:static|class)method").is_match(&head);
        let constructor = constructor.filter(|_| !is_static);
        let construction = constructor.and_then(|it| signature(&source, it));
        let mut parameters = parameters_in(&construction.unwrap_or_default().1, &source, syntax);
        parameters
            .iter_mut()
            .for_each(|it| it.is_constructors = true);
        parameters.extend(parameters_in(&parameter_list, &source, syntax));
        let mut nothings = syntax.nothings.iter();
        let nothing = nothings.find(|it| identifiers(message).any(|word| word == **it));
        Some(Self {
            path: frame.file.clone(),
            nothing: nothing.or(syntax.nothings.first())?,
            source,
            function,
            parameters,
            head,
            parameter_list,
            syntax,
        })
    }

    pub fn is_reachable(&self) -> bool {
        (self.syntax.is_reachable)(self)
    }

    /// Whether Darner writes its whole test, which a compiler must then accept.
    pub fn has_own_test_form(&self) -> bool {
        self.syntax.test.is_some()
    }

    /// The function's code.
    pub fn text(&self) -> String {
        self.source.text(&self.function.bytes).into_owned()
    }

    /// `None` if the value is not of that type, or cannot be written.
    pub fn literal(&self, value: &Value, type_name: &str) -> Option<String> {
        (self.syntax.literal)(self, value, type_name.trim())
    }

    /// `arguments` has one for each parameter, and `None` for one that is left out.
    pub fn call(&self, around: &Surroundings, arguments: &[Option<String>]) -> Example {
        let by_name = self.source.language().snippets.named_argument;
        let list = |is_constructors: bool| {
            let own = self.parameters.iter().zip(arguments);
            let own = own.filter(|(it, _)| it.is_constructors == is_constructors);
            let mut written =
                Vec::from_iter(
                    own.filter_map(|(parameter, argument)| match (by_name, argument) {
                        (Some(form), Some(value))
                            if parameter.is_optional || parameter.is_named =>
                        {
                            Some(Some(fill(
                                form,
                                &[("name", &parameter.name), ("value", value)],
                            )))
                        }
                        (Some(_), None) => None,
                        _ => Some(argument.clone()),
                    }),
                );
            while written.pop_if(|it| it.is_none()).is_some() {}
            let gap = || self.syntax.nothings[0].to_owned();
            Vec::from_iter(written.into_iter().map(|it| it.unwrap_or_else(gap))).join(", ")
        };
        (self.syntax.call)(self, around, &list(true), &list(false))
    }

    /// Where its tests go: a path, and the text that they follow.
    pub fn test_file(&self, around: &Surroundings) -> (String, String) {
        if let Some(neighbour) = around
            .neighbour
            .clone()
            .filter(|_| !self.has_own_test_form())
        {
            return neighbour;
        }
        let numbered = |number: u32| {
            let mut subject = words(&self.function.short_name);
            subject.push("crash".to_owned());
            subject.extend((number > 1).then(|| number.to_string()));
            (
                subject.join("_"),
                (self.syntax.test_file)(self, around, &subject),
            )
        };
        let is_free =
            |(subject, (path, _)): &(String, (String, String))| match around.tree.text(path) {
                Some(text) => *path == self.path && identifiers(&text).all(|it| it != subject),
                None => true,
            };
        let free = (1..100).map(numbered).find(is_free);
        free.unwrap_or_else(|| numbered(1)).1
    }

    /// `start` and then the tests, each of which has a name in plain words. `None` without a form.
    pub fn with_tests(&self, start: &str, tests: &[(String, Example)]) -> Option<String> {
        let (form, end) = self.syntax.test?;
        let indent = form.lines().find_map(|line| line.strip_suffix("«body»"))?;
        let written = |(name, example): &(String, Example)| {
            let lines = Vec::from_iter(example.setup.iter().chain([&example.call]).cloned());
            let (body, name) = (lines.join(&format!("\n{indent}")), words(name));
            fill(
                form,
                &[
                    ("snake", &name.join("_")),
                    ("Title", &titled(&name)),
                    ("body", &body),
                ],
            )
        };
        Some(format!(
            "{start}{}{end}",
            String::from_iter(tests.iter().map(written))
        ))
    }

    pub(crate) fn whole_text(&self) -> String {
        String::from_utf8_lossy(self.source.bytes()).into_owned()
    }

    /// Its file's folder with a trailing slash, the file's stem, and its extension.
    pub(crate) fn place(&self) -> (&str, &str, &str) {
        let (folder, name) = self
            .path
            .split_at(self.path.rfind('/').map_or(0, |it| it + 1));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        (folder, stem, extension)
    }

    /// How many classes, modules or objects it lies in.
    pub(crate) fn depth(&self) -> usize {
        self.function.name.matches('.').count()
    }

    /// Each of `items` as code of a type, between commas.
    pub(crate) fn listed(&self, items: &[Value], type_name: &str) -> Option<String> {
        let written: Option<Vec<_>> = items.iter().map(|it| self.literal(it, type_name)).collect();
        Some(written?.join(", "))
    }

    /// The same for a mapping, with `between` after each key.
    pub(crate) fn paired(&self, mapping: &Value, between: &str, type_name: &str) -> Option<String> {
        let pair = |(key, value): (&String, &Value)| {
            Some(format!(
                "{}{between}{}",
                Value::from(&**key),
                self.literal(value, type_name)?
            ))
        };
        let written: Option<Vec<_>> = mapping.as_object()?.iter().map(pair).collect();
        Some(written?.join(", "))
    }
}

/// As in `FeeCrash`.
pub(crate) fn titled(words: &[String]) -> String {
    let capitalised = |word: &String| {
        let mut letters = word.chars();
        String::from_iter(
            letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters),
        )
    };
    words.iter().map(capitalised).collect()
}

pub(crate) fn calling(call: String) -> Example {
    Example {
        call,
        ..Example::default()
    }
}

/// A trace from an older release may name a line that has moved out of its function.
fn function_at<'a>(source: &'a Source, frame: &Frame) -> Option<&'a Function> {
    let functions = || source.definitions().iter().filter(|it| !it.is_constant);
    let name = frame
        .function
        .as_ref()
        .and_then(|it| it.rsplit(['.', ':']).next());
    let is_named = |it: &&Function| Some(&*it.short_name) == name;
    let holds_the_line = |it: &&Function| (it.start_line..=it.end_line).contains(&frame.line);
    let found = (functions().filter(is_named).find(holds_the_line))
        .or_else(|| functions().find(is_named))
        .or_else(|| functions().find(holds_the_line))?;
    let outermost = source.scope_of(&found.bytes);
    functions().find(|it| it.bytes == outermost && !source.is_test_code(&it.bytes))
}

/// What stands before the function's name, and between the brackets after it.
fn signature(source: &Source, function: &Function) -> Option<(String, String)> {
    let mut nodes = source.nodes_at(&function.bytes);
    let name = nodes.find(|it| it.kind == Kind::Function)?.name.clone()?;
    let start = source.lines(function.start_line, function.start_line).start;
    let head = source.text(&(start..name.start)).into_owned();
    let rest = source.text(&(name.end..function.bytes.end));
    if let Some(arrow) = pattern!(r"^\s*[=:]\s*(?:async\s+)?([\w$]+)\s*=>").captures(&rest) {
        return Some((head, arrow[1].to_owned()));
    }
    let list = &rest[rest.find('(')? + 1..];
    Some((head, pieces_of(list, source).join(",")))
}

/// Cuts a list at its own commas, up to the bracket that closes it. Comments are left out.
fn pieces_of(list: &str, source: &Source) -> Vec<String> {
    let language = source.language();
    let (mut pieces, mut piece) = (Vec::new(), String::new());
    let (mut depth, mut quote, mut is_comment) = (0_u32, None, false);
    for (at, letter) in list.char_indices() {
        is_comment = letter != '\n'
            && (is_comment || quote.is_none() && list[at..].starts_with(language.comment));
        match letter {
            _ if is_comment => continue,
            _ if quote.is_some() => quote = quote.filter(|it| *it != letter),
            _ if language.quotes.contains(letter) => quote = Some(letter),
            '(' | '[' | '{' | '<' => depth += 1,
            '>' if piece.ends_with(['=', '-']) => {}
            ')' if depth == 0 => break,
            ')' | ']' | '}' | '>' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                pieces.push(std::mem::take(&mut piece));
                continue;
            }
            _ => {}
        }
        piece.push(letter);
    }
    pieces.push(piece);
    pieces
}

fn parameters_in(list: &str, source: &Source, syntax: &CallSyntax) -> Vec<Parameter> {
    let (mut parameters, mut is_named) = (Vec::new(), false);
    for piece in pieces_of(list, source) {
        is_named |= piece.trim().starts_with('*');
        let found = (syntax.parameter)().captures(piece.trim());
        let found = found.filter(|it| !source.language().receivers.contains(&&it["name"]));
        parameters.extend(found.map(|found| {
            Parameter {
                name: found["name"].to_owned(),
                type_name: found
                    .name("type")
                    .map_or("", |it| it.as_str())
                    .trim()
                    .to_owned(),
                is_optional: found.name("optional").is_some(),
                is_constructors: false,
                is_named,
            }
        }));
    }
    // In Go, neighbours can share a type.
    for position in (1..parameters.len())
        .rev()
        .filter(|_| syntax.test.is_some())
    {
        if parameters[position - 1].type_name.is_empty() {
            parameters[position - 1].type_name = parameters[position].type_name.clone();
        }
    }
    parameters
}
