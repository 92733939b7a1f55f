//! The scripts of PDM and of Hatch.

use darner_domain::pattern;
use toml::Value;

use super::{Declared, Files, assignment, strings, word};
use crate::recipe::{Step, Steps};

/// What `hatch test` runs.
pub(super) const HATCH_TEST: &str = "hatch-test:run";
const HATCH_SCRIPTS: [&str; 5] = ["test", "test:test", "test:run", "tests:test", HATCH_TEST];
/// Scripts that call each other in a circle end here.
const MOST_NESTED: usize = 6;

// A `${NAME}` is the shell's.
pattern!(FIELD = r"(?<before>^|[^$])\{(?<name>args|env|root|pdm)(?::(?<rest>[^{}]*))?\}");
pattern!(OTHER_FIELD = r"(?:^|[^$])(\{\w+[:}])");

pub(super) fn pdm(files: Files<'_>, name: Option<&str>) -> Option<Declared> {
    let scripts = files.toml("pyproject.toml", &["tool", "pdm", "scripts"])?;
    let mut names = name
        .map_or(vec!["test", "tests"], |it| vec![it])
        .into_iter();
    let name = names.find(|name| scripts.get(name).is_some())?;
    let steps = with_variables(files.start(), scripts.get("_"), "env")
        .and_then(|start| pdm_line(&scripts, &start, name, 0));
    let shown = format!("pdm run {name}");
    Some(Declared { shown, steps })
}

/// `line` starts with the name of a script, or is a command.
fn pdm_line(scripts: &Value, start: &Step, line: &str, depth: usize) -> Steps {
    let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
    let Some(script) = scripts.get(name) else {
        return start.followed_by(&filled(line, "")?);
    };
    if depth > MOST_NESTED {
        return Err(name.to_owned());
    }
    let hook = |when: &str| match format!("{when}_{name}") {
        hook if scripts.get(&hook).is_some() => pdm_line(scripts, start, &hook, depth + 1),
        _ => Ok(Vec::new()),
    };
    let mut steps = hook("pre")?;
    let mut own = with_variables(start.clone(), Some(script), "env")?;
    own.enter(strings(script.get("working_dir")).first().unwrap_or(&"."))?;
    match script.get("cmd").or(script.get("shell")).unwrap_or(script) {
        Value::String(line) => steps.extend(own.followed_by(&filled(line, arguments)?)?),
        words @ Value::Array(_) => {
            let field_or_word = |it: &str| {
                if it.starts_with("{args") {
                    it.to_owned()
                } else {
                    word(it)
                }
            };
            let line =
                Vec::from_iter(strings(Some(words)).into_iter().map(field_or_word)).join(" ");
            steps.extend(own.followed_by(&filled(&line, arguments)?)?);
        }
        _ => {
            let parts = script.get("composite").ok_or(format!("{name}.call"))?;
            for part in strings(Some(parts)) {
                steps.extend(pdm_line(
                    scripts,
                    &own,
                    &filled(part, arguments)?,
                    depth + 1,
                )?);
            }
        }
    }
    steps.extend(hook("post")?);
    Ok(steps)
}

pub(super) fn hatch(files: Files<'_>, name: Option<&str>) -> Option<Declared> {
    let environments = files.toml("hatch.toml", &["envs"]);
    let environments =
        environments.or_else(|| files.toml("pyproject.toml", &["tool", "hatch", "envs"]));
    let environments = environments.unwrap_or(Value::Table(toml::Table::new()));
    let read = |called: &str| {
        let (place, script) = called.split_once(':').unwrap_or(("default", called));
        let own = environments.get(place);
        let inherited = environments
            .get("default")
            .filter(|_| called != HATCH_TEST && place != "default");
        let layers = Vec::from_iter(inherited.into_iter().chain(own));
        let find = |name: &str| {
            layers
                .iter()
                .rev()
                .find_map(|it| it.get("scripts")?.get(name))
        };
        let (line, shown) = match called {
            HATCH_TEST if own.is_some() || name.is_some() => {
                let given = |key| own.and_then(|it| it.get(key)).map(|it| strings(Some(it)));
                let tests = given("default-args").unwrap_or(vec!["tests"]);
                let arguments = [given("extra-args").unwrap_or_default(), tests].concat();
                let arguments = Vec::from_iter(arguments.into_iter().map(word)).join(" ");
                let runner = find(script).map_or("pytest", |_| script);
                (format!("{runner} {arguments}"), "hatch test".to_owned())
            }
            _ => own
                .and(find(script))
                .map(|_| (script.to_owned(), format!("hatch run {called}")))?,
        };
        let add = |start, layer: &&Value| with_variables(start, Some(layer), "env-vars");
        let start = layers.iter().try_fold(files.start(), add);
        let steps = start.and_then(|start| hatch_line(&find, &start, &line, 0));
        Some(Declared { shown, steps })
    };
    name.map_or_else(|| HATCH_SCRIPTS.into_iter().find_map(read), read)
}

fn hatch_line<'a>(
    find: &dyn Fn(&str) -> Option<&'a Value>,
    start: &Step,
    line: &str,
    depth: usize,
) -> Steps {
    if let Some(command) = line.strip_prefix("- ") {
        return start.followed_by(&format!("{command} || true"));
    }
    let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
    let Some(script) = find(name) else {
        return start.followed_by(line);
    };
    if depth > MOST_NESTED {
        return Err(name.to_owned());
    }
    let each = strings(Some(script)).into_iter();
    let each = each.map(|it| hatch_line(find, start, &filled(it, arguments)?, depth + 1));
    Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
}

fn with_variables(mut step: Step, table: Option<&Value>, key: &str) -> Result<Step, String> {
    if let Some(file) = table.and_then(|it| it.get("env_file")) {
        return Err(format!("env_file = {file}"));
    }
    let variables = table.and_then(|it| it.get(key)?.as_table());
    for (name, value) in variables.into_iter().flatten() {
        let value = filled(value.as_str().ok_or(name.clone())?, "")?;
        step.variables.push(assignment(name, &value));
    }
    Ok(step)
}

/// `line` with its fields filled in, and with the arguments at its end if it has no field for them.
fn filled(line: &str, arguments: &str) -> Result<String, String> {
    let arguments = arguments.trim();
    let text = FIELD.replace_all(line, |found: &regex::Captures<'_>| {
        let rest = found.name("rest").map_or("", |it| it.as_str());
        let value = match &found["name"] {
            "args" if arguments.is_empty() => rest,
            "args" => arguments,
            "env" => rest.split_once(':').map_or("", |it| it.1),
            "root" => ".",
            _ => "pdm",
        };
        format!("{}{value}", &found["before"])
    });
    match OTHER_FIELD.captures(&text) {
        Some(found) => Err(found[1].to_owned()),
        None if line.contains("{args") => Ok(text.trim().to_owned()),
        None => Ok(format!("{text} {arguments}").trim().to_owned()),
    }
}
