//! Text that a person is still writing in the window. It outlives the window.

use std::collections::BTreeMap;
use std::fs;

use darner_domain::{IoContext, Result, content_id};

use super::Repairs;

impl Repairs<'_> {
    /// By their keys. One that is damaged is left out.
    pub fn drafts(&self) -> Result<BTreeMap<String, String>> {
        let folder = self.home.drafts();
        let files = fs::read_dir(&folder).at(&folder)?.flatten();
        let read = |file: fs::DirEntry| {
            serde_json::from_slice::<(String, String)>(&fs::read(file.path()).ok()?).ok()
        };
        Ok(files.filter_map(read).collect())
    }

    /// `None` deletes it.
    pub fn keep_draft(&self, key: &str, text: Option<&str>) -> Result<()> {
        let file = self.home.drafts().join(content_id([key]));
        match text {
            Some(text) => {
                crate::settings::replace(&file, &serde_json::json!([key, text]).to_string())
            }
            None if file.exists() => fs::remove_file(&file).at(&file),
            None => Ok(()),
        }
    }
}
