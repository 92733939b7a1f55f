//! The boundary: values in which every text has been redacted.

use std::ops::Deref;

use darner_domain::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::detect::Found;
use crate::mask::{Redactor, Search, redact};

/// Fields that must work as they are: patches, and commands that the user typed. They are stored
/// exactly. On the way out they are masked, so a sender first withholds those that hold a secret.
const RUNNABLE: [&str; 6] = [
    "diff",
    "original_diff",
    "base_patch",
    "fixes",
    "repro",
    "test_command",
];
/// The last words of the fields by which Darner finds things again. A path can have one of the
/// user's passwords in it by chance, and must not be lost over that.
const NAMES: [&str; 17] = [
    "id",
    "commit",
    "green",
    "tree",
    "path",
    "file",
    "branch",
    "head",
    "base",
    "target",
    "of",
    "scope",
    "url",
    "tools",
    "commands",
    "loosened",
    "fingerprints",
];

/// A value that is fit to store or to send.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Redacted<T>(T);

impl Redacted<String> {
    pub fn text(text: &str) -> Self {
        Self(redact(text))
    }
}

impl From<Error> for Redacted<Error> {
    fn from(error: Error) -> Self {
        let mut redactor = Redactor::default();
        Self(Error {
            message: redactor.hide(&error.message),
            next_step: redactor.hide(&error.next_step),
            source: None,
            ..error
        })
    }
}

impl Redacted<Value> {
    /// For what leaves the machine.
    pub fn json(value: &(impl Serialize + ?Sized)) -> Self {
        let mut value = serde_json::json!(value);
        drop_variables(&mut value);
        Self(masked(value, &[]))
    }

    /// For Darner's own database.
    pub fn stored_json(value: &(impl Serialize + ?Sized)) -> Self {
        Self(masked(serde_json::json!(value), &RUNNABLE))
    }
}

impl<T: Serialize + DeserializeOwned> Redacted<T> {
    /// The same as `json`, but keeping the type.
    pub fn of(value: &T) -> serde_json::Result<Self> {
        serde_json::from_value(Redacted::json(value).0).map(Self)
    }
}

impl Redacted<Vec<u8>> {
    /// For JSON that must keep its bytes. `None` if it has anything to mask.
    pub fn if_clean(json: Vec<u8>) -> Option<Self> {
        let value: Value = serde_json::from_slice(&json).ok()?;
        (Redacted::json(&value).0 == value).then_some(Self(json))
    }
}

impl<T> Redacted<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The values of a crash's variables come from production, where no detector finds all that is private.
fn drop_variables(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_variables),
        Value::Object(fields) => {
            if fields.contains_key("frames") {
                fields.remove("variables");
            }
            fields.values_mut().for_each(drop_variables);
        }
        _ => {}
    }
}

/// Text by text, since escapes would hide a secret's shape. What one text gives away is masked in all.
fn masked(mut value: Value, exact: &[&str]) -> Value {
    // A team's record is named by its bytes, so the order of its fields must never change.
    value.sort_all_objects();
    let mut walk = Walk {
        exact,
        redactor: Redactor::default(),
        texts: Vec::new(),
    };
    walk.visit(&mut value, Field::Text(Search::Secrets));
    for (text, found) in walk.texts {
        *text = walk.redactor.replace(text, found);
    }
    value
}

#[derive(Clone, Copy)]
enum Field {
    Text(Search),
    /// Judged by its own content alone.
    Apart(Search),
}

struct Walk<'a> {
    exact: &'a [&'a str],
    redactor: Redactor,
    texts: Vec<(&'a mut String, Vec<Found>)>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, value: &'a mut Value, field: Field) {
        match (value, field) {
            (Value::String(text), Field::Text(search)) => {
                let found = self.redactor.notice(text, search);
                self.texts.push((text, found));
            }
            (Value::String(text), Field::Apart(search)) => {
                let mut apart = Redactor::default();
                let found = apart.notice(text, search);
                *text = apart.replace(text, found);
            }
            (Value::Array(items), _) => items.iter_mut().for_each(|it| self.visit(it, field)),
            (Value::Object(fields), _) => {
                let is_crash = fields.get("kind").is_some_and(|it| it == "crash");
                for (name, inner) in fields {
                    let last_word = name.rsplit('_').next().unwrap_or(name);
                    if self.exact.contains(&name.as_str()) {
                        continue;
                    }
                    let field = match name.as_str() {
                        name if RUNNABLE.contains(&name) => Field::Apart(Search::Secrets),
                        _ if NAMES.contains(&last_word) => Field::Apart(Search::Shapes),
                        "message" | "output" if is_crash => Field::Text(Search::PersonalData),
                        _ => field,
                    };
                    self.visit(inner, field);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::learn_secrets;

    #[test]
    fn a_crashs_variables_are_stored_and_not_sent() {
        let value = json!([{ "kind": "crash", "frames": [], "variables": [{ "value": "Ada" }] }]);
        assert!(Redacted::stored_json(&value).to_string().contains("Ada"));
        assert!(!Redacted::json(&value).to_string().contains("Ada"));
    }

    #[test]
    fn what_one_field_gives_away_is_masked_in_all() {
        let value =
            json!({ "tests": ["test_login[walk0secret]"], "output": "DB_PASS=walk0secret" });
        let masked = Redacted::json(&value).to_string();
        assert!(!masked.contains("walk0"), "{masked}");
    }

    #[test]
    fn an_error_is_masked_in_its_next_step_too() {
        let error = Error::new(
            darner_domain::ErrorCode::BadInput,
            "`DB_PASS=walk0error ./run` failed.",
            "Check that walk0error is right.",
        );
        let shown = json!(Redacted::from(error));
        assert_eq!(shown["code"], "bad_input");
        assert!(!shown.to_string().contains("walk0"), "{shown}");
    }

    #[test]
    fn patches_and_commands_are_exact_only_at_home() {
        let value = json!({ "diff": "+DB_PASS=walk0patch", "repro": "DB_PASS=walk0typed ./run" });
        assert_eq!(*Redacted::stored_json(&value), value);
        assert!(!Redacted::json(&value).to_string().contains("walk0"));
        assert_eq!(Redacted::if_clean(value.to_string().into()), None);
    }

    #[test]
    fn a_path_survives_a_password_that_is_a_part_of_it() {
        learn_secrets(["walk0folder".to_owned()]);
        let masked = Redacted::json(&json!({ "path": "/walk0folder/a", "detail": "walk0folder" }));
        assert_eq!(masked["path"], "/walk0folder/a");
        assert_ne!(masked["detail"], "walk0folder");
    }

    #[test]
    fn only_a_crash_loses_its_personal_data() {
        let failure = |kind| json!({ "kind": kind, "message": "no order of a@customer.example" });
        assert_eq!(
            *Redacted::json(&failure("test_failure")),
            failure("test_failure")
        );
        assert_ne!(*Redacted::json(&failure("crash")), failure("crash"));
    }
}
