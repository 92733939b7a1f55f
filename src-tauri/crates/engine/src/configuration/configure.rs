//! Shows and changes the settings that are single values, so that nobody has to edit their file.

use std::collections::BTreeMap;
use std::path::Path;

use darner_domain::SettingKind::{List, Number, Switch, Text, Whole};
use darner_domain::{Error, MemoryTree, Remedy, Result, Setting, SettingKind, pattern};
use darner_git::Checkout;
use darner_locate::Withheld;
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item};

use super::Configuration;
use crate::settings::{Settings, edit, invalid, text_of};

/// The one table whose keys are for a checkout.
const COMMANDS: &str = "commands";
const KEYS: [(&str, SettingKind, &str); 32] = [
    ("commands.test", Text, "Test command"),
    (
        "commands.timeout",
        Whole,
        "Seconds for one build or test run",
    ),
    ("watch.budget", Whole, "Seconds to search for each patch"),
    ("watch.jobs", Whole, "Jobs at once (after a restart)"),
    (
        "watch.interval",
        Whole,
        "Seconds between polls (after a restart)",
    ),
    (
        "watch.model",
        Switch,
        "Background repairs may use the model",
    ),
    ("model.samples", Whole, "Most patches to ask a model for"),
    (
        "model.agent_steps",
        Whole,
        "Most steps of the agent (0 turns it off)",
    ),
    ("model.context_tokens", Whole, "Tokens of code in a prompt"),
    (
        "model.opinion",
        Switch,
        "Let a model write extra tests for each patch",
    ),
    ("caps.defect_cost", Number, "Most US dollars for one defect"),
    ("caps.defect_tokens", Whole, "Most tokens for one defect"),
    (
        "caps.defect_seconds",
        Whole,
        "Most model seconds for one defect",
    ),
    ("caps.day_cost", Number, "Most US dollars in 24 hours"),
    ("caps.day_tokens", Whole, "Most tokens in 24 hours"),
    ("caps.day_seconds", Whole, "Most model seconds in 24 hours"),
    ("risk.auto_below", Number, "Risk is low below (0 to 1)"),
    ("risk.review_above", Number, "Risk is high above (0 to 1)"),
    (
        "risk.most_files",
        Whole,
        "Most files in a patch without a full review",
    ),
    ("risk.files", Number, "Weight of files changed"),
    ("risk.interface", Number, "Weight of public interface"),
    ("risk.data", Number, "Weight of data layer"),
    ("risk.cover", Number, "Weight of missing test cover"),
    ("risk.concurrency", Number, "Weight of concurrency"),
    ("risk.on_call", Text, "Who is on call"),
    (
        "risk.protected",
        List,
        "Protected paths, separated by commas",
    ),
    (
        "landing.observe_days",
        Whole,
        "Days to watch a landed patch",
    ),
    (
        "landing.notify",
        Text,
        "Command for notifications (the command `:` turns them off)",
    ),
    ("disk.cache_mb", Whole, "Megabytes for the caches"),
    ("team.me", Text, "Your handle in assignments"),
    ("window.editor", Text, "Command that opens your editor"),
    (
        "window.tray",
        Switch,
        "Keep watching from the tray when the window is closed",
    ),
];

/// By key, as typed. `None` brings back the default.
pub type Changes = BTreeMap<String, Option<String>>;

impl Configuration<'_> {
    /// With the commands of the checkout around `folder`, if one is given.
    pub fn settings(&self, folder: Option<&Path>) -> Result<Vec<Setting>> {
        let (file, checkout) = (self.home.settings(), path_of(folder)?);
        let own: Value = toml::from_str(&text_of(&file)?).map_err(|error| invalid(&file, error))?;
        let usual = Settings::default();
        let usual = json!({ "watch": usual.watch, "model": usual.model, "caps": usual.caps, "risk": usual.risk, "landing": usual.landing, "window": usual.window, "disk": usual.disk });
        let setting = |(key, kind, label): (&str, _, &str)| {
            let place = place_of(key, checkout.as_deref())?;
            let within = |all: &Value| as_typed(place.iter().fold(all, |table, name| &table[name]));
            Some(Setting {
                key: key.to_owned(),
                label: label.to_owned(),
                kind,
                value: within(&own).map(|it| darner_redact::redact(&it)),
                default: within(&usual).unwrap_or_default(),
            })
        };
        Ok(KEYS.into_iter().filter_map(setting).collect())
    }

    /// Whether closing the window should leave Darner running.
    pub fn stays_in_the_tray(&self) -> Result<bool> {
        Ok(Settings::read(&self.home.settings())?.window.tray)
    }

    /// All of the changes are made, or none.
    pub fn configure(&self, folder: Option<&Path>, changes: &Changes) -> Result<Vec<Setting>> {
        let (file, checkout) = (self.home.settings(), path_of(folder)?);
        let _editing = self.home.lock("settings")?;
        edit(&file, |document| {
            for (key, typed) in changes {
                let known = KEYS.into_iter().find(|(known, ..)| known == key);
                let ((_, kind, label), place) = known
                    .zip(place_of(key, checkout.as_deref()))
                    .ok_or_else(|| {
                        Error::bad_input(
                            format!("`{key}` is no setting that can be changed here."),
                            (format!("Those of `commands` need a repository. The sandbox, models and sync have commands of their own, \
                     and all can be edited in {}.",
                                file.display()
                            ), Remedy::ListSettings),
                        )
                    })?;
                let value = typed.as_deref().map(|it| {
                    read(it.trim(), kind).map_err(|form| {
                        Error::bad_input(format!("{label}: `{it}` cannot be read."), form)
                    })
                });
                set(document, &place, value.transpose()?)
                    .ok_or_else(|| invalid(&file, format!("`{key}` is not in a table.")))?;
            }
            check(&Settings::parse(&document.to_string(), &file)?)
        })?;
        self.bindings.forget();
        self.settings(folder)
    }
}

fn path_of(folder: Option<&Path>) -> Result<Option<String>> {
    folder
        .map(|it| Ok(Checkout::open(it)?.repository()?.path))
        .transpose()
}

/// The names that lead to a key's value. `None` when it is for a checkout and there is none.
fn place_of<'a>(key: &'a str, checkout: Option<&'a str>) -> Option<Vec<&'a str>> {
    Some(match key.split_once('.')? {
        (COMMANDS, name) => vec![COMMANDS, checkout?, name],
        (table, name) => vec![table, name],
    })
}

fn as_typed(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::String(text) => text.clone(),
        Value::Array(items) => items
            .iter()
            .filter_map(as_typed)
            .collect::<Vec<_>>()
            .join(", "),
        other => other
            .as_f64()
            .map_or(other.to_string(), |it| it.to_string()),
    })
}

/// The error says what form is wanted.
fn read(typed: &str, kind: SettingKind) -> std::result::Result<toml_edit::Value, &'static str> {
    pattern!(WHOLE = r"^([0-9]+|[1-9][0-9]{0,2}([,_\s][0-9]{3})+)$");
    // Three digits after a comma could be thousands as well.
    pattern!(NUMBER = r"^([0-9]*\.?[0-9]+|[0-9]+,[0-9]{1,2})$");
    match kind {
        Whole => {
            let digits = typed.replace(|it: char| !it.is_ascii_digit(), "");
            let whole = digits.parse::<u32>().ok().filter(|_| WHOLE.is_match(typed));
            whole
                .map(|it| i64::from(it).into())
                .ok_or("Give a whole number, such as 120.")
        }
        Number => {
            let number = typed
                .replace(',', ".")
                .parse::<f64>()
                .ok()
                .filter(|_| NUMBER.is_match(typed));
            number
                .map(Into::into)
                .ok_or("Give a number, such as 0.25, with no sign, unit or thousands separator.")
        }
        Switch => match typed.to_lowercase().as_str() {
            "true" | "on" | "yes" => Ok(true.into()),
            "false" | "off" | "no" => Ok(false.into()),
            _ => Err("Give true or false."),
        },
        Text if typed.contains("[REDACTED") => {
            Err("Type the secret again: `[REDACTED-…]` only stands for it.")
        }
        Text => Ok(typed.into()),
        List => Ok(typed
            .split([',', '\n'])
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .collect::<Array>()
            .into()),
    }
}

/// `None` when something else stands where a table should.
fn set(document: &mut DocumentMut, place: &[&str], value: Option<toml_edit::Value>) -> Option<()> {
    let (name, tables) = place.split_last()?;
    let mut item = document.as_item_mut();
    for table in tables {
        let mut implicit = toml_edit::Table::new();
        implicit.set_implicit(true);
        item = item
            .as_table_like_mut()?
            .entry(table)
            .or_insert(Item::Table(implicit));
    }
    let table = item.as_table_like_mut()?;
    match value {
        Some(mut value) => {
            let slot = table.entry(name).or_insert(Item::None);
            // The user's comment beside it.
            *value.decor_mut() = slot
                .as_value()
                .map(|it| it.decor().clone())
                .unwrap_or_default();
            *slot = Item::Value(value);
        }
        None => drop(table.remove(name)),
    }
    Some(())
}

fn check(settings: &Settings) -> Result<()> {
    Withheld::new(&MemoryTree::default(), &settings.risk.protected)?;
    let own = settings.auto_merge.values().filter_map(|it| it.threshold);
    let fault = own.fold(settings.risk.fault(), |fault, auto_below| {
        fault.or(darner_domain::RiskRules {
            auto_below,
            ..settings.risk.clone()
        }
        .fault())
    });
    fault.map_or(Ok(()), |it| {
        Err(Error::bad_input(
            format!("Nothing was changed: {it}"),
            "Correct the values under Risk.",
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_as_people_type_it_unless_that_is_ambiguous() {
        for (typed, kind, meant) in [
            ("1,000,000", Whole, Some("1000000")),
            ("10 000", Whole, Some("10000")),
            ("1,5", Whole, None),
            ("1.000", Whole, None),
            ("-3", Whole, None),
            ("0,25", Number, Some("0.25")),
            ("5", Number, Some("5.0")),
            ("1,000", Number, None),
            ("NaN", Number, None),
        ] {
            assert_eq!(
                read(typed, kind).ok().map(|it| it.to_string()).as_deref(),
                meant,
                "{typed}"
            );
        }
    }
}
