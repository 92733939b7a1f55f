use darner_domain::pattern;
use serde_json::Value;

use crate::calls::{CallSyntax, Callee, Surroundings, calling, titled};

pub(super) static CALLS: CallSyntax = CallSyntax {
    parameter: || {
        pattern!(r"(?s)^(?:@\w+(?:\(.*?\))?\s+|final\s+)*(?<type>.*[^.\s])\s+(?<name>\w+)$")
    },
    nothings: &["null"],
    literal,
    is_reachable: |callee| callee.depth() == 1 && !pattern!(r"\bprivate\b").is_match(&callee.head),
    call: |callee, _, construction, arguments| {
        let name = &callee.function.short_name;
        let class = callee.function.owner.as_deref().unwrap_or_default();
        calling(match pattern!(r"\bstatic\b").is_match(&callee.head) {
            true => format!("{class}.{name}({arguments});"),
            false if name == class => format!("new {class}({arguments});"),
            false => format!("new {class}({construction}).{name}({arguments});"),
        })
    },
    test_file,
    test: Some((
        "\n    @Test\n    public void test«Title»() throws Exception {\n        «body»\n    }\n",
        "}\n",
    )),
};

fn literal(callee: &Callee, value: &Value, type_name: &str) -> Option<String> {
    let generic =
        pattern!(r"(?s)^(?:java\.util\.)?(\w+)<(?:String\s*,)?(.+)>$").captures(type_name);
    let (outer, item) = generic
        .as_ref()
        .map_or((type_name, ""), |it| (&it[1], &it[2]));
    let is_small = |it: &i64| i32::try_from(*it).is_ok();
    match (value, outer) {
        (Value::Null, _) => {
            let is_primitive = pattern!(r"^[a-z]+$").is_match(type_name);
            (!is_primitive).then(|| "null".to_owned())
        }
        (Value::Bool(_), "boolean" | "Boolean")
        | (Value::String(_), "String" | "CharSequence" | "Object") => Some(value.to_string()),
        (Value::Number(it), "int" | "Integer") => {
            it.as_i64().filter(is_small).map(|it| it.to_string())
        }
        (Value::Number(it), "long" | "Long") => it.as_i64().map(|it| format!("{it}L")),
        (Value::Number(it), "double" | "Double") => it.as_f64().map(|it| format!("{it:?}")),
        (Value::Array(items), "List" | "Collection" | "Iterable") => Some(format!(
            "java.util.Arrays.asList({})",
            callee.listed(items, item)?
        )),
        (Value::Array(items), _) => {
            let item = pattern!(r"^([a-z]+|String)\[\]$").captures(type_name)?;
            Some(format!(
                "new {type_name} {{{}}}",
                callee.listed(items, &item[1])?
            ))
        }
        (Value::Object(fields), "Map") if fields.is_empty() => {
            Some("new java.util.HashMap<>()".to_owned())
        }
        _ => None,
    }
}

/// In the class's package, for the framework that the other tests use.
fn test_file(callee: &Callee, around: &Surroundings, subject: &[String]) -> (String, String) {
    let (folder, stem, _) = callee.place();
    let (class, text) = (
        format!("{stem}{}Test", titled(subject)),
        callee.whole_text(),
    );
    let package = pattern!(r"(?m)^package [\w.]+;").find(&text);
    let package = package
        .map(|it| format!("{}\n\n", it.as_str()))
        .unwrap_or_default();
    let tests = around.neighbour.as_ref().map_or("", |(_, text)| text);
    let import = pattern!(r"import org\.(?:junit|testng\.annotations)\.Test;").find(tests);
    let import = import.map_or("import org.junit.jupiter.api.Test;", |it| it.as_str());
    (
        format!(
            "{}{class}.java",
            folder.replacen("src/main/", "src/test/", 1)
        ),
        format!("{package}{import}\n\npublic class {class} {{"),
    )
}
