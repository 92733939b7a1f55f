//! Opens a file of the checkout in the user's own editor.

use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use darner_domain::{Error, ErrorCode, IoContext, Remedy, Result};

use super::Repairs;

/// An editor that is still there by then has opened.
const TIME_TO_FAIL: Duration = Duration::from_secs(1);

impl Repairs<'_> {
    pub fn open_in_editor(&self, folder: &Path, file: &str, line: u32) -> Result<()> {
        let repo = self.connect(folder)?;
        let root = repo.checkout.root();
        let path = root
            .join(file)
            .canonicalize()
            .ok()
            .filter(|it| it.starts_with(root) && it.is_file());
        let path = path.ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                format!("{file} is not a file of this checkout."),
                "If the patch adds it, accept the patch first.",
            )
        })?;
        let mut editor = darner_process::users_program("sh")
            .args(["-c", &repo.settings.window.editor])
            .current_dir(&repo.home)
            .env("DARNER_FILE", &path)
            .env("DARNER_LINE", line.to_string())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .at(&path)?;
        let (tell, ended) = mpsc::channel();
        std::thread::spawn(move || tell.send(editor.wait()));
        match ended.recv_timeout(TIME_TO_FAIL) {
            Ok(status) if !status.as_ref().is_ok_and(|it| it.success()) => Err(Error::bad_input(
                "No editor opened.",
                (
                    "Put your editor's command in the setting `window.editor`.",
                    Remedy::ListSettings,
                ),
            )),
            _ => Ok(()),
        }
    }
}
