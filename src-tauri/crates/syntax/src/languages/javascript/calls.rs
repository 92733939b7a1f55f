use darner_domain::{Example, pattern};
use serde_json::Value;

use crate::calls::{CallSyntax, Callee, Surroundings, calling};
use crate::identifiers;

pub(super) static CALLS: CallSyntax = CallSyntax {
    parameter: || {
        pattern!(concat!(
            r"(?s)^(?:@\w+(?:\(.*?\))?\s*|(?:public|private|protected|readonly)\s+)*(?<name>[\w$]+|\{.*?\}|\[.*?\])",
            r"\s*(?<optional>\?.*|(?::[^=]+)?=[^>].*)?(?::(?<type>.+))?$",
        ))
    },
    nothings: &["undefined", "null"],
    literal,
    is_reachable: |callee| {
        let is_private = callee.function.short_name.starts_with('#')
            || pattern!(r"\b(?:private|protected)\b").is_match(&callee.head);
        callee.depth() <= 1 && !is_private && binding_of(callee).is_some()
    },
    call,
    test_file: |callee, _, subject| {
        let (folder, _, extension) = callee.place();
        (
            format!("{folder}{}.test.{extension}", subject.join("-")),
            String::new(),
        )
    },
    test: None,
};

/// A crash often comes of a value that TypeScript would refuse, so all but a plain one is cast.
fn literal(callee: &Callee, value: &Value, type_name: &str) -> Option<String> {
    let (own_type, written) = match value {
        Value::Null => ("", callee.nothing.to_owned()),
        Value::Bool(_) => ("boolean", value.to_string()),
        Value::Number(_) => ("number", value.to_string()),
        Value::String(_) => ("string", value.to_string()),
        Value::Array(items) => ("", format!("[{}]", callee.listed(items, "")?)),
        Value::Object(_) => ("", format!("{{{}}}", callee.paired(value, ": ", "")?)),
    };
    let is_plain = ["boolean", "number", "string"].contains(&type_name);
    let is_a_list = type_name.ends_with("[]") || type_name.starts_with("Array<");
    match type_name.is_empty() || type_name == own_type {
        true => Some(written),
        false if !value.is_null() && (is_plain || is_a_list && !value.is_array()) => None,
        false => Some(format!("{written} as never")),
    }
}

fn call(callee: &Callee, _: &Surroundings, construction: &str, arguments: &str) -> Example {
    let (name, head) = (&callee.function.short_name, &callee.head);
    let call = match &callee.function.owner {
        None => format!("{name}({arguments})"),
        Some(class) if name == "constructor" => format!("new {class}({arguments})"),
        Some(class) if pattern!(r"\bstatic\b").is_match(head) => {
            format!("{class}.{name}({arguments})")
        }
        Some(class) => format!("new {class}({construction}).{name}({arguments})"),
    };
    let opening = format!("{head}{}", callee.text().lines().next().unwrap_or_default());
    let manner = if pattern!(r"\basync\b").is_match(&opening) {
        "await "
    } else {
        ""
    };
    let binding = binding_of(callee).unwrap_or_else(|| format!("{{ {} }}", outermost(callee)));
    Example {
        imports: vec![(callee.path.clone(), binding)],
        ..calling(format!("{manner}{call}"))
    }
}

fn outermost(callee: &Callee) -> &str {
    callee
        .function
        .owner
        .as_ref()
        .unwrap_or(&callee.function.short_name)
}

/// How an import binds the function or its class: in braces, or as the module's default.
fn binding_of(callee: &Callee) -> Option<String> {
    let (name, text) = (outermost(callee), callee.whole_text());
    let default = pattern!(
        r"(?:export\s+default|module\.exports\s*=)\s*(?:async\s+)?(?:function\*?|class)?\s*([\w$]+)"
    );
    let named = pattern!(concat!(
        r"export\s+(?:async\s+)?(?:function\*?|class|const|let|var)\s+([\w$]+)|\bexports\.([\w$]+)\s*=",
        r"|(?:export|module\.exports\s*=)\s*\{([^}]*)",
    ));
    let is_in = |exports: &regex::Regex| {
        let lists = exports
            .captures_iter(&text)
            .filter_map(|it| it.iter().flatten().last());
        lists
            .flat_map(|it| identifiers(it.as_str()))
            .any(|it| it == name)
    };
    match is_in(named) {
        true => Some(format!("{{ {name} }}")),
        false => is_in(default).then(|| name.to_owned()),
    }
}
