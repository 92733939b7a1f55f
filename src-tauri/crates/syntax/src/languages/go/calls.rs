use darner_domain::pattern;
use serde_json::Value;

use crate::calls::{CallSyntax, Callee, calling};

pub(super) static CALLS: CallSyntax = CallSyntax {
    parameter: || pattern!(r"(?s)^(?<name>\w+)(?:\s+(?<type>[^.\s].*))?$"),
    nothings: &["nil"],
    literal,
    is_reachable: |callee| callee.function.short_name != "init",
    call: |callee, _, _, arguments| {
        let name = &callee.function.short_name;
        calling(match &callee.function.owner {
            Some(receiver) => format!("new({receiver}).{name}({arguments})"),
            None => format!("{name}({arguments})"),
        })
    },
    test_file: |callee, _, subject| {
        let text = callee.whole_text();
        let package = pattern!(r"(?m)^package \w+")
            .find(&text)
            .map_or("", |it| it.as_str());
        let path = format!("{}{}_test.go", callee.place().0, subject.join("_"));
        (path, format!("{package}\n\nimport \"testing\"\n"))
    },
    test: Some(("\nfunc Test«Title»(t *testing.T) {\n\t«body»\n}\n", "")),
};

/// A type of another package would need its import.
fn literal(callee: &Callee, value: &Value, type_name: &str) -> Option<String> {
    let is_local = !type_name.contains('.');
    let fits = match value {
        Value::Null => {
            let may_be_nil = pattern!(
                r"^(?:\*|\[\]|map\[|func\(|chan |interface|(?:any|error|context\.Context)$)"
            );
            return may_be_nil.is_match(type_name).then(|| "nil".to_owned());
        }
        Value::Array(items) => {
            let item = type_name.strip_prefix("[]").filter(|_| is_local)?;
            return Some(format!("{type_name}{{{}}}", callee.listed(items, item)?));
        }
        Value::Object(fields) => {
            let name = type_name.trim_start_matches('*');
            let declaration = format!("type {name} struct");
            if fields.is_empty() && callee.whole_text().contains(&declaration) {
                return Some(format!("{}{{}}", type_name.replace('*', "&")));
            }
            let item = type_name.strip_prefix("map[string]").filter(|_| is_local)?;
            return Some(format!(
                "{type_name}{{{}}}",
                callee.paired(value, ": ", item)?
            ));
        }
        Value::Bool(_) => type_name == "bool",
        Value::String(_) => type_name == "string",
        Value::Number(number) => match type_name {
            "float32" | "float64" => true,
            "int" | "int32" | "int64" | "rune" => {
                number.as_i64().is_some_and(|it| i32::try_from(it).is_ok())
            }
            _ => {
                pattern!(r"^(?:u?int\d*|byte)$").is_match(type_name)
                    && number.as_u64().is_some_and(|it| it < 128)
            }
        },
    };
    (fits || ["any", "interface{}"].contains(&type_name)).then(|| value.to_string())
}
