//! Makes each loop throw an error once it has run for too long. Every line keeps its number.

use std::time::Duration;

use crate::Language;
use crate::parse::parse;
use crate::probe_sites::{end_of_code, surround};

/// What the error says.
pub const GUARD_MESSAGE: &str = "darner: this loop does not end";

/// A loop over a collection ends with it, or with the memory.
const LOOPS: [&str; 3] = ["while_statement", "do_statement", "for_statement"];

pub fn has_loop_guards(path: &str) -> bool {
    Language::of(path).is_some_and(|it| it.masking.loop_guard.is_some())
}

/// `None` for a file that gets no guard.
pub fn with_loop_guards(path: &str, bytes: &[u8], limit: Duration) -> Option<Vec<u8>> {
    let language = Language::of(path)?;
    let guard = language.masking.loop_guard?;
    let tree = parse(language, bytes, None).filter(|it| !it.root_node().has_error())?;
    let (mut insertions, mut pending) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        pending.extend(node.named_children(&mut node.walk()));
        let body = node.child_by_field_name("body");
        let Some(body) = body.filter(|_| LOOPS.contains(&node.kind())) else {
            continue;
        };
        // `continue` needs its label right before the loop.
        let mut whole = node;
        while let Some(labelled) = whole.parent().filter(|it| it.kind() == "labeled_statement") {
            whole = labelled;
        }
        let end = format!("darnerEnd{}", insertions.len());
        for (part, statement) in [whole, body].into_iter().zip(guard) {
            let statement = (statement.replace("«end»", &end))
                .replace("«ms»", &limit.as_millis().to_string())
                .replace("«message»", GUARD_MESSAGE);
            let range = part.start_byte()..end_of_code(part);
            insertions.push((range, format!("{{ {statement} "), " }".to_owned()));
        }
    }
    (!insertions.is_empty()).then(|| surround(bytes, insertions))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_loop_gets_a_guard_and_keeps_its_lines() {
        let loops = "outer: while (a)\n  for (;;) continue outer;\nif (a) do a = b(); while (a); else b();\n";
        let java = format!("class A {{ void f(boolean a) {{\n{loops}}} }}\n");
        for (path, code) in [("a.js", loops), ("a.ts", loops), ("A.java", &java)] {
            let guarded = with_loop_guards(path, code.as_bytes(), Duration::from_secs(2)).unwrap();
            assert_eq!(crate::first_syntax_error(path, &guarded), None, "{path}");
            let guarded = String::from_utf8(guarded).unwrap();
            assert_eq!(guarded.matches(GUARD_MESSAGE).count(), 3, "{guarded}");
            assert_eq!(guarded.lines().count(), code.lines().count());
            assert!(guarded.contains("outer: while"), "{guarded}");
        }
        let limit = Duration::ZERO;
        assert_eq!(
            with_loop_guards("a.py", b"while a:\n    pass\n", limit),
            None
        );
    }
}
