//! Whether a failure that was seen here is the crash of a trace.

use darner_domain::{Failure, Frame, SourceTree};

const PANIC: &str = "panic";

/// The same type of error, at the same place. The message may differ, as it holds the input.
pub(crate) fn fails_like(crash: &Failure, seen: &Failure, base: &dyn SourceTree) -> bool {
    let is_placed = crash
        .file
        .as_ref()
        .is_some_and(|it| base.file(it).is_some());
    has_same_type(crash, seen)
        && match is_placed {
            true => is_at_the_crash(crash, seen, base),
            false => has_same_words(crash, seen),
        }
}

/// Whether two runs of one command failed alike, though the code's lines may have moved.
pub(super) fn is_repeat_of(earlier: &Failure, seen: &Failure) -> bool {
    let wording = |it: &Failure| it.message.replace(char::is_numeric, "");
    let function = |it: &Failure| function_of(placed_frame(it)?);
    (&earlier.error_type, &earlier.file) == (&seen.error_type, &seen.file)
        && function(earlier) == function(seen)
        && (function(earlier).is_some() || wording(earlier) == wording(seen))
}

/// Whether `seen` has the words of the crash's message, but for numbers and secrets.
pub(crate) fn has_same_words(crash: &Failure, seen: &Failure) -> bool {
    let output = type_of(crash).map_or(seen.output.as_str(), |_| "");
    let said = format!("{} {output}", seen.message);
    let first_line = crash.message.lines().next().unwrap_or_default();
    let after_the_type = type_of(crash).and_then(|it| {
        first_line
            .strip_prefix(it)
            .or_else(|| Some(first_line.split_once(&format!("{it}:"))?.1))
    });
    let words = after_the_type.unwrap_or(first_line).trim_start_matches(':');
    words.split_whitespace().all(|word| {
        word.contains(char::is_numeric) || word.contains("[REDACTED") || said.contains(word)
    })
}

fn type_of(failure: &Failure) -> Option<&str> {
    failure.error_type.as_ref()?.rsplit('.').next()
}

fn has_same_type(crash: &Failure, seen: &Failure) -> bool {
    let has_panicked = type_of(seen) == Some(PANIC)
        || seen.output.contains("panicked at")
        || seen.output.contains("panic: ");
    match type_of(crash) {
        None => true,
        // A panic has no type. The first words of its message say what kind it is.
        Some(PANIC) => {
            let said = crash.message.trim_start_matches("runtime error: ");
            let words = said.split_whitespace().take(2);
            let mut kind = words.filter(|it| it.chars().all(char::is_alphabetic));
            has_panicked && kind.all(|word| seen.message.contains(word))
        }
        // An error tracker gives a panic a type name of its own.
        Some(_) if has_panicked => has_same_words(crash, seen),
        Some(name) => match type_of(seen) {
            Some(other) => other == name,
            None => seen.message.contains(name),
        },
    }
}

fn placed_frame(failure: &Failure) -> Option<&Frame> {
    let mut frames = failure.frames.iter();
    frames.find(|it| Some(&it.file) == failure.file.as_ref())
}

fn function_of(frame: &Frame) -> Option<String> {
    Some(
        frame
            .function
            .as_ref()?
            .rsplit(['.', ':'])
            .next()?
            .to_owned(),
    )
}

/// Whether the innermost line of the project that `seen` ran is the crash's line. A test cannot
/// fake that by raising the error itself.
fn is_at_the_crash(crash: &Failure, seen: &Failure, base: &dyn SourceTree) -> bool {
    let is_same_line = crash.line.is_none() || crash.line == seen.line;
    if seen.file == crash.file && is_same_line {
        return true;
    }
    let innermost = seen.frames.iter().find(|it| base.file(&it.file).is_some());
    let (Some(place), Some(frame)) = (placed_frame(crash), innermost) else {
        return false;
    };
    let (text, name) = (
        base.text(&place.file).unwrap_or_default(),
        function_of(place),
    );
    let mut functions = darner_syntax::functions(&place.file, text.as_bytes());
    functions.retain(|it| Some(&it.short_name) == name.as_ref());
    // A trace from an older release may name a line that has moved out of its function.
    let has_moved = !functions.is_empty()
        && functions
            .iter()
            .all(|it| !(it.start_line..=it.end_line).contains(&place.line));
    let code = text.lines().nth(frame.line.saturating_sub(1) as usize);
    let code = code.unwrap_or_default().trim();
    let is_quoted = !code.is_empty() && crash.output.lines().any(|line| line.trim() == code);
    frame.file == place.file
        && (frame.line == place.line || function_of(frame) == name && (has_moved || is_quoted))
}

#[cfg(test)]
mod tests {
    use darner_domain::MemoryTree;
    use darner_intake::RepositoryPaths;

    use super::*;

    fn base() -> MemoryTree {
        let label = "def label(item):\n    name = item['name']\n    return item['price']\n";
        let others = ["b.py", "a.js", "a.go", "src/lib.rs", "src/shop/Cart.java"];
        MemoryTree::of(&[&[("a.py", label)], &others.map(|it| (it, ""))[..]].concat())
    }

    fn shows(trace: &str, output: &str) -> bool {
        let (base, paths) = (base(), base().paths());
        let [crash, seen] = [trace, output].map(|text| {
            let mut reading = darner_intake::read(text.as_bytes()).unwrap();
            let mut failure = reading.defects.remove(0).failure;
            RepositoryPaths::new(&paths).localize(&mut failure);
            failure
        });
        fails_like(&crash, &seen, &base)
    }

    fn python(error: &str, line: u32) -> String {
        format!(
            "Traceback (most recent call last):\n  File \"/app/a.py\", line {line}, in label\n{error}\n"
        )
    }

    #[test]
    fn the_type_and_the_line_count_in_each_language_and_the_input_does_not() {
        type Trace = fn(&str, u32) -> String;
        #[rustfmt::skip]
        let languages: [(Trace, [&str; 3]); 5] = [
            (python, ["KeyError: 'de'", "KeyError: 'fr'", "TypeError: 'de'"]),
            (|error, line| format!("{error}\n    at label (/app/a.js:{line}:9)\n"),
             ["RangeError: de", "RangeError: fr", "TypeError: de"]),
            (|error, line| format!("panic: runtime error: {error}\n\ngoroutine 1 [running]:\nmain.label()\n\t/app/a.go:{line} +0x1d\n"),
             ["index out of range [1] with length 1", "index out of range [7] with length 2", "integer divide by zero"]),
            (|error, line| format!("thread 'main' panicked at src/lib.rs:{line}:5:\n{error}\n"),
             ["index out of bounds: the len is 1", "index out of bounds: the len is 4", "attempt to divide by zero"]),
            (|error, line| format!("Exception in thread \"main\" java.lang.{error}\n\tat shop.Cart.label(Cart.java:{line})\n"),
             ["IllegalStateException: de", "IllegalStateException: fr", "NullPointerException: de"]),
        ];
        for (trace, [error, other_input, other_type]) in languages {
            let crash = trace(error, 3);
            assert!(shows(&crash, &trace(other_input, 3)), "{crash}");
            assert!(!shows(&crash, &trace(other_type, 3)), "{crash}");
            assert!(!shows(&crash, &trace(error, 2)), "{crash}");
        }
    }

    #[test]
    fn a_line_may_have_moved_but_a_deeper_call_is_another_place() {
        let (error, today) = ("KeyError: 'price'", python("KeyError: 'price'", 3));
        assert!(shows(&python(error, 40), &today));
        assert!(shows(
            &python(&format!("    return item['price']\n{error}"), 2),
            &today
        ));
        let deeper = python(&format!("  File \"/app/b.py\", line 9, in get\n{error}"), 3);
        assert!(!shows(&today, &deeper));
    }

    #[test]
    fn words_are_compared_without_their_numbers() {
        let saying = |message: &str| Failure {
            error_type: Some("KeyError".into()),
            message: message.into(),
            ..Failure::default()
        };
        let crash = saying("KeyError: 'price' of 17");
        assert!(has_same_words(&crash, &saying("'price' of 4")));
        assert!(!has_same_words(&crash, &saying("'name' of 17")));
    }
}
