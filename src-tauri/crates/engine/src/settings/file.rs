//! Reads and edits the file of the user's settings, keeping their comments.

use std::io::ErrorKind;
use std::path::Path;

use darner_domain::{Error, IoContext, Repository, Result};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::whole_file::replace;

pub(crate) const WITHHOLD: &str = "withhold";

pub(crate) fn edit(file: &Path, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let text = text_of(file)?;
    let mut document: DocumentMut = text.parse().map_err(|error| invalid(file, error))?;
    change(&mut document)?;
    let edited = document.to_string();
    if edited == text {
        return Ok(());
    }
    replace(file, &edited)
}

/// Edits the table `[group.name]`, which goes if that leaves it empty.
pub(crate) fn edit_table(
    file: &Path,
    (group, name): (&str, &str),
    change: impl FnOnce(&mut Item) -> Result<()>,
) -> Result<()> {
    edit(file, |document| {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let not_a_table = || invalid(file, format!("`{group}` must hold tables."));
        let tables = document.entry(group).or_insert(Item::Table(implicit));
        let tables = tables.as_table_like_mut().ok_or_else(not_a_table)?;
        let own = tables.entry(name).or_insert(toml_edit::table());
        if !own.is_table_like() {
            return Err(not_a_table());
        }
        change(own)?;
        if own.as_table_like().is_none_or(TableLike::is_empty) {
            tables.remove(name);
        }
        Ok(())
    })
}

pub(crate) fn edit_repository(
    file: &Path,
    repository: &Repository,
    change: impl FnOnce(&mut Item) -> Result<()>,
) -> Result<()> {
    edit_table(file, ("repository", &repository.path), change)
}

pub(crate) fn add_to_list(table: &mut Item, key: &str, added: &[String]) {
    for item in added {
        let known = table.get(key).and_then(Item::as_array);
        let mut list: Array = known.cloned().unwrap_or_default();
        if !list.iter().any(|known| known.as_str() == Some(item)) {
            list.push(item);
            table[key] = value(list);
        }
    }
}

pub(crate) fn text_of(file: &Path) -> Result<String> {
    match std::fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        bytes => Ok(encoding_rs::UTF_8.decode(&bytes.at(file)?).0.into_owned()),
    }
}

pub(crate) fn invalid(file: &Path, problem: impl std::fmt::Display) -> Error {
    // The parser quotes the line, which may be a key that was put there by mistake.
    let problem = darner_redact::redact(problem.to_string().trim_end());
    Error::bad_input(
        format!("{} cannot be used: {problem}", file.display()),
        "Correct it; docs/configuration.md lists every setting.",
    )
}
