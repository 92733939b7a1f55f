use darner_domain::pattern;
use serde_json::Value;

use crate::calls::{CallSyntax, Callee, calling};

pub(super) static CALLS: CallSyntax = CallSyntax {
    parameter: || pattern!(r"(?s)^(?:mut\s+)?(?<name>[^:]+?)\s*:(?<type>.+)$"),
    nothings: &["None"],
    literal,
    is_reachable: |callee| {
        let has_an_object = !is_a_method(callee) || callee.whole_text().contains("Default");
        callee.depth() <= 1
            && has_an_object
            && !pattern!(r"\b(?:async|unsafe)\b").is_match(&callee.head)
    },
    call: |callee, _, _, arguments| {
        let name = &callee.function.short_name;
        calling(match &callee.function.owner {
            Some(owner) if is_a_method(callee) => {
                format!("super::{owner}::default().{name}({arguments});")
            }
            Some(owner) => format!("super::{owner}::{name}({arguments});"),
            None => format!("super::{name}({arguments});"),
        })
    },
    test_file: |callee, _, subject| {
        let (text, module) = (callee.whole_text(), subject.join("_"));
        (
            callee.path.clone(),
            format!("{text}\n#[cfg(test)]\nmod {module} {{"),
        )
    },
    test: Some((
        "\n    #[test]\n    #[allow(unused_must_use)]\n    fn «snake»() {\n        «body»\n    }\n",
        "}\n",
    )),
};

fn is_a_method(callee: &Callee) -> bool {
    pattern!(r"^\s*&?(?:'\w+ )?(?:mut )?self\b").is_match(&callee.parameter_list)
}

fn literal(callee: &Callee, value: &Value, type_name: &str) -> Option<String> {
    if let Some(found) = pattern!(r"^&(?:'\w+ )?(mut )?(.+)$").captures(type_name) {
        let borrow = if found.get(1).is_some() { "&mut " } else { "&" };
        return match (value, &found[2]) {
            (Value::String(text), "str") => Some(format!("{text:?}")),
            (_, owned) => Some(format!("{borrow}{}", callee.literal(value, owned)?)),
        };
    }
    let generic = pattern!(r"^(Option<|Vec<|\[)(.+)[>\]]$").captures(type_name);
    let (outer, item) = generic
        .as_ref()
        .map_or((type_name, ""), |it| (&it[1], &it[2]));
    match (value, outer) {
        (Value::Null, "Option<") => Some("None".to_owned()),
        (_, "Option<") => Some(format!("Some({})", callee.literal(value, item)?)),
        (Value::Array(items), "Vec<") => Some(format!("vec![{}]", callee.listed(items, item)?)),
        (Value::Array(items), "[") if !item.contains(';') => {
            Some(format!("[{}]", callee.listed(items, item)?))
        }
        (Value::Bool(_), "bool") => Some(value.to_string()),
        (Value::String(text), "String") => Some(format!("{text:?}.to_owned()")),
        (Value::Number(it), "f32" | "f64") => it.as_f64().map(|it| format!("{it:?}")),
        (Value::Number(it), _) => {
            let (_, [sign, bits]) = pattern!(r"^([iu])(\d+|size)$").captures(outer)?.extract();
            let bits = bits.parse::<u32>().unwrap_or(64).min(64) - u32::from(sign == "i");
            let fits = |it: &i64| i128::from(*it).abs() < 1 << bits && (sign == "i" || *it >= 0);
            it.as_i64().filter(fits).map(|it| it.to_string())
        }
        _ => None,
    }
}
