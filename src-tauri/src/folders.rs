//! The two ways to name a folder in the window: picking it and typing it.

use std::env;
use std::path::PathBuf;

use tauri::Window;
use tauri_plugin_dialog::DialogExt;

/// Opened from here, so that the page needs no dialog capability. `None` when it is dismissed.
pub(crate) async fn pick(window: Window) -> Option<PathBuf> {
    let dialog = window.dialog().file().set_parent(&window);
    let dialog = dialog.set_title("Add a repository");
    let picked = tauri::async_runtime::spawn_blocking(|| dialog.blocking_pick_folder());
    picked.await.ok()??.into_path().ok()
}

/// Expands a leading `~`, as the shell does for the command line.
pub(crate) fn typed(path: PathBuf) -> PathBuf {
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
        assert_eq!(typed("~/code".into()), home.join("code"));
        for literal in ["~code", "/srv/~/code"] {
            assert_eq!(typed(literal.into()), PathBuf::from(literal));
        }
    }
}
