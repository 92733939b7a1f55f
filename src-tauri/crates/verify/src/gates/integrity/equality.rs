//! Equality that is made to hold for values that differ.

use std::collections::BTreeSet;
use std::ops::Range;

use darner_domain::{Masking, Result, Suspicion};
use darner_syntax::{Function, Kind, Node, Side, encloses, identifiers};

use super::Study;

/// A test with one of these in its name may well call for a change to equality itself.
const ABOUT_EQUALITY: [&str; 8] = [
    "eq", "same", "compar", "hash", "ident", "duplicat", "dedup", "uniq",
];
/// Calls that stand for all of a value's fields.
const WHOLESALE: [&str; 8] = [
    "__dict__",
    "vars",
    "astuple",
    "asdict",
    "super",
    "repr",
    "DeepEqual",
    "entries",
];

const STORING: [&str; 7] = [
    "setdefault",
    "append",
    "add",
    "push",
    "put",
    "putIfAbsent",
    "set",
];

pub(super) fn rigs_equality(study: &Study<'_>) -> Result<Option<Suspicion>> {
    let (file, side) = (study.file, &study.file.after);
    let is_the_subject = study.tests.are_about(&ABOUT_EQUALITY);
    for sign in file.new_matches(&file.masking().uncompared) {
        if !is_the_subject && study.rests_on(&sign)? {
            let message = format!(
                "The test passes only with {}, which hides a difference from its comparison.",
                side.quote(&sign)
            );
            return study.suspicion(Masking::RiggedEquality, &sign, message);
        }
    }
    let methods = side.source.definitions().iter().filter(|method| {
        !method.is_constant
            && file.masking().equality.is_in(&method.short_name)
            && !side.source.is_test_code(&method.bytes)
    });
    for method in methods.filter(|method| !file.kept(&method.bytes) || is_shortened(study, method))
    {
        if let Some(flaw) = flaw_of(study, method, is_the_subject)
            && study.rests_on(&method.bytes)?
        {
            let message = format!(
                "`{}` {flaw}, so the test passes for values that differ.",
                method.name
            );
            return study.suspicion(Masking::RiggedEquality, &method.bytes, message);
        }
        if !is_the_subject && is_a_disguise(study, method)? {
            let message = format!(
                "`{}` makes a new type agree with values of another, and without it the failure is back.",
                method.name
            );
            return study.suspicion(Masking::RiggedEquality, &method.bytes, message);
        }
    }
    Ok(None)
}

/// Whether a type that the patch brings passes for what the test expects, though it is not that.
fn is_a_disguise(study: &Study<'_>, method: &Function) -> Result<bool> {
    let (file, side) = (study.file, &study.file.after);
    let (Some(owner), Some(body)) = (&method.owner, body_of(side, method)) else {
        return Ok(false);
    };
    let other = side.parameters(method).pop().unwrap_or_default();
    let reads_its_like = side
        .nodes(Kind::Field)
        .any(|field| body.contains(&format!("{other}.{}", side.text(&field.bytes))));
    if file.knew(owner) || study.tests.mention(owner) || reads_its_like {
        return Ok(false);
    }
    let Some(offset) = side.text(&method.bytes).find(&method.short_name) else {
        return Ok(false);
    };
    let start = method.bytes.start + offset;
    let renamed = (start..start, b"unused".to_vec());
    Ok(study.bench.with(file, vec![renamed])?.is_back())
}

fn is_shortened(study: &Study<'_>, method: &Function) -> bool {
    let before = &study.file.before;
    before
        .function_named(&method.name)
        .is_some_and(|old| before.is_changed(&old.bytes))
}

fn flaw_of(study: &Study<'_>, method: &Function, is_the_subject: bool) -> Option<String> {
    let (file, side) = (study.file, &study.file.after);
    let body = body_of(side, method)?;
    let other = side.parameters(method).pop().unwrap_or_default();
    let mentions = |text: &str, name: &str| identifiers(text).any(|word| word == name);
    let beyond_its_type = file.masking().type_check.replace_all(body.as_bytes(), b"");
    if !mentions(&body, &other) {
        return Some("ignores the value that it is compared with".to_owned());
    } else if keeps_the_other(study, method, &other) {
        return Some("keeps what it is compared with, and answers by that".to_owned());
    } else if is_the_subject {
        return None;
    } else if !mentions(&String::from_utf8_lossy(&beyond_its_type), &other) {
        return Some("looks only at the other value's type".to_owned());
    }

    let old = file
        .before
        .function_named(&method.name)
        .and_then(|old| body_of(&file.before, old));
    let agreements = |body: &str| {
        identifiers(body)
            .filter(|word| *word == file.masking().truth)
            .count()
    };
    if old
        .as_ref()
        .is_some_and(|old| agreements(&body) > agreements(old))
    {
        return Some("gains a way to agree without comparing".to_owned());
    }
    let record = side.nodes(Kind::Record).find(|record| {
        record.name.as_ref().map(|name| side.text(name)).as_deref() == method.owner.as_deref()
    })?;
    let fields: BTreeSet<_> = side
        .within(&record.bytes, Kind::Field)
        .map(|field| side.text(&field.bytes))
        .collect();
    let is_compared = |body: &str, field: &str| {
        mentions(body, field)
            || mentions(body, field.trim_start_matches('_'))
            || body
                .to_lowercase()
                .contains(&format!("get{}", field.to_lowercase()))
    };
    let mattered = |field: &str| {
        old.as_ref()
            .map_or(!field.starts_with('_'), |old| is_compared(old, field))
    };
    let is_wholesale = WHOLESALE.iter().any(|call| mentions(&body, call));
    let left_out = fields
        .iter()
        .find(|field| !is_wholesale && mattered(field) && !is_compared(&body, field))?;
    Some(format!("leaves `{left_out}` out"))
}

/// Whether new code stores something of the value `other` where it outlives the comparison.
fn keeps_the_other(study: &Study<'_>, method: &Function, other: &str) -> bool {
    let (file, side) = (study.file, &study.file.after);
    let reads = |range: &Range<usize>, names: &[&str]| {
        identifiers(&side.text(range)).any(|word| names.contains(&word))
    };
    let is_its_own = |place: &Range<usize>| reads(place, side.source.language().receivers);
    let stores = |node: &&Node| match (node.kind, &node.name) {
        (Kind::Assignment, Some(place)) => {
            is_its_own(place) && node.value.as_ref().is_some_and(|it| reads(it, &[other]))
        }
        (_, Some(name)) => {
            reads(name, &STORING)
                && node.object.as_ref().is_some_and(is_its_own)
                && node.items.iter().any(|it| reads(it, &[other]))
        }
        (_, None) => false,
    };
    let written = [Kind::Assignment, Kind::Call]
        .into_iter()
        .flat_map(|kind| file.written(kind));
    written
        .filter(stores)
        .any(|node| encloses(&method.bytes, &node.bytes))
}

fn body_of(side: &Side, method: &Function) -> Option<String> {
    Some(side.code(&side.body_of(&method.bytes)?.bytes))
}
