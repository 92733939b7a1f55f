//! Many candidates, to be screened at once.

use darner_domain::Patch;
use serde::{Deserialize, Serialize};

/// What a quick look says of a candidate. Only the gates can say that one is good.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Screened {
    Survived,
    /// Or it does not build.
    StillFails,
    TimedOut,
    /// The failure is gone, but this test now fails.
    Breaks {
        test: String,
    },
    /// The alert is gone, but its analyser raises another.
    RaisesAnAlert,
    /// It takes a run of its own to tell.
    Undecided,
}

/// Test ids are relative to the package.
#[derive(Serialize)]
pub struct Batch<'a> {
    /// Where commands see the repository, with a trailing slash.
    pub root: String,
    pub edits: &'a [ByteEdit],
    pub failing: &'a [String],
    /// Lists of passing tests that must go on passing.
    pub guards: Vec<Vec<String>>,
    /// No candidate is begun after so long.
    pub seconds: f64,
    /// In seconds.
    pub longest_test: f64,
}

#[derive(Clone, Serialize)]
pub struct ByteEdit {
    pub path: String,
    pub start: usize,
    pub end: usize,
    pub new: Vec<u8>,
    /// Which of the batch's lists.
    pub guards: usize,
}

impl ByteEdit {
    /// `None` unless the patch changes one file that exists.
    pub fn of(
        patch: &Patch,
        original: impl FnOnce(&str) -> Option<std::rc::Rc<[u8]>>,
    ) -> Option<Self> {
        let (path, file) = patch
            .files
            .first_key_value()
            .filter(|_| patch.files.len() == 1)?;
        let (old, new) = (original(path)?, &file.as_ref()?.bytes);
        let shared = |pairs: &mut dyn Iterator<Item = (&u8, &u8)>| {
            pairs.take_while(|(one, other)| one == other).count()
        };
        // From the end first, so that a line added after a function's last still lies in that function.
        let tail = shared(&mut old.iter().rev().zip(new.iter().rev()));
        let (end, new_end) = (old.len() - tail, new.len() - tail);
        let start = shared(&mut old[..end].iter().zip(&new[..new_end]));
        Some(Self {
            path: path.clone(),
            start,
            end,
            new: new[start..new_end].to_vec(),
            guards: 0,
        })
    }
}
