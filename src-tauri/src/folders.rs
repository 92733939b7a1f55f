//! The two ways to name a folder or a file in the window: picking it and typing it.

use std::env;
use std::path::PathBuf;

use tauri::Wry;
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};

/// Opened from here, so that the page needs no dialog capability. `None` when it is dismissed.
pub(crate) fn pick(
    title: String,
    show: fn(FileDialogBuilder<Wry>) -> Option<FilePath>,
) -> Option<PathBuf> {
    let window = crate::app::window()?;
    let dialog = window.dialog().file().set_parent(&window).set_title(title);
    show(dialog)?.into_path().ok()
}

/// Expands a leading `~`, as the shell does for the command line.
pub(crate) fn in_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_tilde_means_home() {
        let home = env::home_dir().unwrap();
        assert_eq!(in_home("~/code".into()), home.join("code"));
        for literal in ["~code", "/srv/~/code"] {
            assert_eq!(in_home(literal.into()), PathBuf::from(literal));
        }
    }
}
