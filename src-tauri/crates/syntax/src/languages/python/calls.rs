use darner_domain::{Example, pattern};
use serde_json::Value;

use crate::calls::{CallSyntax, Callee, Surroundings, calling};

pub(super) static CALLS: CallSyntax = CallSyntax {
    parameter: || pattern!(r"(?s)^(?<name>\w+)\s*(?::(?<type>[^=]+))?(?<optional>=.*)?$"),
    nothings: &["None"],
    literal,
    is_reachable: |callee| {
        let name = &callee.function.short_name;
        callee.depth() <= 1 && (!name.starts_with("__") || name.ends_with("__"))
    },
    call,
    test_file: |_, around, subject| {
        let path = format!("{}test_{}.py", around.package, subject.join("_"));
        (path, String::new())
    },
    test: None,
};

fn literal(callee: &Callee, value: &Value, annotation: &str) -> Option<String> {
    let (types, written): (&[&str], _) = match value {
        Value::Null => (&["None", "Optional"], "None".to_owned()),
        Value::Bool(true) => (&["bool"], "True".to_owned()),
        Value::Bool(false) => (&["bool"], "False".to_owned()),
        Value::Number(number) if number.is_f64() => (&["float"], number.to_string()),
        Value::Number(number) => (&["int", "float"], number.to_string()),
        Value::String(_) => (&["str"], value.to_string()),
        Value::Array(items) => {
            let item = pattern!(r"^[\w.]+\[(.+)\]$").captures(annotation);
            let item = item.filter(|_| !annotation.contains("Optional"));
            let items = callee.listed(items, item.as_ref().map_or("", |it| &it[1]))?;
            (
                &["list", "List", "Sequence", "Iterable", "Collection"],
                format!("[{items}]"),
            )
        }
        Value::Object(_) => (
            &["dict", "Dict", "Mapping", "MutableMapping"],
            format!("{{{}}}", callee.paired(value, ": ", "")?),
        ),
    };
    let outermost = pattern!(r"(?:^|\||Optional\[)\s*(?:\w+\.)*(\w+)");
    let mut named = outermost.captures_iter(annotation);
    let inner = annotation
        .strip_prefix("Optional[")
        .and_then(|it| crate::identifiers(it).next());
    let allows = |name: &str| types.contains(&name) || ["Any", "object"].contains(&name);
    (annotation.is_empty() || named.any(|it| allows(&it[1])) || inner.is_some_and(allows))
        .then_some(written)
}

fn call(callee: &Callee, around: &Surroundings, construction: &str, arguments: &str) -> Example {
    let (name, head) = (&callee.function.short_name, &callee.head);
    let mut call = match &callee.function.owner {
        None => format!("{name}({arguments})"),
        Some(class) if name == "__init__" => format!("{class}({arguments})"),
        Some(class) if pattern!(r"@(?:static|class)method").is_match(head) => {
            format!("{class}.{name}({arguments})")
        }
        Some(class) if head.contains("property") => format!("_ = {class}({construction}).{name}"),
        Some(class) => format!("{class}({construction}).{name}({arguments})"),
    };
    let imported = callee.function.owner.as_ref().unwrap_or(name).clone();
    let mut imports = vec![(module_of(callee, around), imported)];
    if pattern!(r"\basync +def").is_match(head) {
        imports.insert(0, ("asyncio".to_owned(), "run".to_owned()));
        call = format!("run({call})");
    } else if pattern!(r"\byield\b").is_match(&callee.text()) {
        call = format!("list({call})");
    }
    Example {
        imports,
        ..calling(call)
    }
}

/// It starts where the tests' own imports do, or else at the outermost folder that is a package.
fn module_of(callee: &Callee, around: &Surroundings) -> String {
    let path = callee
        .path
        .trim_end_matches(".py")
        .trim_end_matches("/__init__");
    let parts = Vec::from_iter(path.split('/'));
    let tests = around.neighbour.as_ref().map_or("", |(_, text)| text);
    let is_imported = |start: &usize| {
        let mut imports = pattern!(r"(?m)^\s*(?:from|import) (\w+)").captures_iter(tests);
        imports.any(|it| it[1] == *parts[*start])
    };
    let is_a_package = |start: &usize| {
        let marker = format!("{}/__init__.py", parts[..=*start].join("/"));
        around.tree.file(&marker).is_some()
    };
    let first = around.package.matches('/').count().min(parts.len() - 1);
    let starts = first..parts.len();
    let start = (starts.clone().find(is_imported))
        .or_else(|| starts.clone().find(is_a_package))
        .unwrap_or(first + usize::from(parts[first] == "src" && starts.len() > 1));
    parts[start..].join(".")
}
