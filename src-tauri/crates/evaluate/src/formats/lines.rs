//! Reads the JSON Lines that an export wrote.

use darner_domain::{Case, Error, Result, ReviewCase};
use serde_json::Value;

/// Those of repair and those of review, all or nothing.
pub fn read_cases(text: &str) -> Result<(Vec<Case>, Vec<ReviewCase>)> {
    let (mut repairs, mut reviews) = (Vec::new(), Vec::new());
    for (number, line) in (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let refusal = |problem: String, step: &str| {
            Error::bad_input(
                format!("Line {number} {problem} Nothing was imported."),
                step,
            )
        };
        let no_case = |problem: String| {
            refusal(
                format!("is no case: {problem}."),
                "Give a file in UTF-8 that Darner exported as JSON lines.",
            )
        };
        let record: Value = serde_json::from_str(line)
            .map_err(|it| no_case(format!("it is not JSON from column {}", it.column())))?;
        let is_review = record.get("expected").is_some();
        let newest = if is_review {
            ReviewCase::SCHEMA
        } else {
            Case::SCHEMA
        };
        if let Some(schema) = record["schema"].as_u64().filter(|it| *it > newest.into()) {
            return Err(refusal(
                format!("has schema {schema}, from a newer Darner."),
                "Upgrade Darner.",
            ));
        }
        match is_review {
            true => reviews.push(review_case(record).map_err(no_case)?),
            false => repairs.push(repair_case(record).map_err(no_case)?),
        }
    }
    Ok((repairs, reviews))
}

/// Ids go into paths and git's arguments.
fn check_ids<'a>(ids: impl IntoIterator<Item = &'a String>) -> std::result::Result<(), String> {
    let is_id = |it: &&String| {
        it.len() >= 8 && it.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
    };
    ids.into_iter()
        .find(|it| !is_id(it))
        .map_or(Ok(()), |wrong| Err(format!("`{wrong}` is not an id")))
}

fn repair_case(record: Value) -> std::result::Result<Case, String> {
    let case: Case = serde_json::from_value(record).map_err(|it| it.to_string())?;
    check_ids(
        case.proof
            .iter()
            .flat_map(|it| [&it.base_commit, &it.binding.base_tree, &it.patched_tree]),
    )?;
    check_ids(
        [&case.commit, &case.base_commit, &case.green_commit]
            .into_iter()
            .flatten(),
    )?;
    check_ids(
        [&case.id, &case.repository_id]
            .into_iter()
            .chain(Some(&case.bug_id).filter(|it| !it.is_empty())),
    )?;
    Ok(with_later_fields(case))
}

fn review_case(record: Value) -> std::result::Result<ReviewCase, String> {
    let mut case: ReviewCase = serde_json::from_value(record).map_err(|it| it.to_string())?;
    check_ids(
        [
            case.repository_id.as_deref(),
            case.base_commit.as_ref(),
            case.base_tree.as_ref(),
        ]
        .into_iter()
        .flatten(),
    )?;
    let is_outside = |path: &&String| {
        path.split('/')
            .any(|it| ["", ".", "..", ".git"].contains(&&*it.to_lowercase()))
    };
    if let Some(path) = case.files.iter().map(|it| &it.path).find(is_outside) {
        return Err(format!("`{path}` is no path inside a project"));
    } else if case.files.is_empty() && (case.repository_id.is_none() || case.base_commit.is_none())
    {
        return Err("it has neither `files` nor a `repository_id` with a `base_commit`".to_owned());
    }
    let choices = [
        ("label_source", &case.label_source, "person, model"),
        ("difficulty", &case.difficulty, "easy, medium, hard"),
        (
            "category",
            &case.category,
            "security, performance, style, logic, no issue",
        ),
    ];
    if let Some((name, _, allowed)) = choices
        .iter()
        .find(|(_, given, allowed)| allowed.split(", ").all(|it| it != *given))
    {
        return Err(format!("its `{name}` is none of: {allowed}"));
    }
    if case.set.is_empty() {
        "imported".clone_into(&mut case.set);
    }
    if case.title.is_empty() {
        case.title.clone_from(&case.id);
    }
    Ok(case)
}

/// The fields up to `landing` are enough to import a case.
fn with_later_fields(mut case: Case) -> Case {
    if case.set.is_empty() {
        case.set = "imported".to_owned();
        case.base_commit = case
            .base_commit
            .or(case.proof.as_ref().map(|it| it.base_commit.clone()));
        if case.failures.is_empty() {
            let with_test = |test: &String| {
                Some(darner_domain::Failure {
                    test: Some(test.clone()),
                    ..case.failure.clone()?
                })
            };
            let tests: Vec<_> = case.tests.iter().filter_map(with_test).collect();
            case.failures = if tests.is_empty() {
                Vec::from_iter(case.failure.clone())
            } else {
                tests
            };
        }
    }
    if case.title.is_empty() {
        case.title = case
            .failure
            .as_ref()
            .map(|it| it.title())
            .unwrap_or_default();
    }
    case
}
