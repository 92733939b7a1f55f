//! One log file: how far it was read, and what has been added since.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use darner_domain::{IoContext, Reading, Result, Timestamp, content_id};
use serde::{Deserialize, Serialize};

/// Of each end of what was read, enough to know the content again under another name.
const SAMPLE: u64 = 4 << 10;
/// A trace that was half written at the last reading began within this.
pub(super) const LOOK_BACK: u64 = 1 << 20;
/// They go before any later part, since they may be a byte order mark.
const FIRST_BYTES: u64 = 2;

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Mark {
    pub(super) length: u64,
    pub(super) modified: Timestamp,
    pub(super) digest: String,
}

pub(super) struct LogFile {
    path: PathBuf,
    file: File,
    pub(super) mark: Mark,
}

impl LogFile {
    /// Takes it at `length`, whatever is written meanwhile.
    pub(super) fn open(path: &Path, length: u64, modified: Timestamp) -> Result<Self> {
        let file = File::open(path).at(path)?;
        Ok(Self {
            mark: Mark {
                length,
                modified,
                digest: digest(&file, length).at(path)?,
            },
            path: path.to_owned(),
            file,
        })
    }

    /// Whether it starts with what `earlier` marks.
    pub(super) fn continues(&self, earlier: &Mark) -> bool {
        earlier.length <= self.mark.length
            && digest(&self.file, earlier.length).is_ok_and(|it| it == earlier.digest)
    }

    /// What it says that its first `known` bytes did not.
    pub(super) fn news_after(&self, known: u64) -> Result<Reading> {
        let start = known.saturating_sub(LOOK_BACK) / FIRST_BYTES * FIRST_BYTES;
        let mut reading = self.read(start, self.mark.length)?;
        // A report that was half written then gave nothing.
        let before = (known > 0).then(|| self.read(start, known).ok()).flatten();
        for earlier in before.iter().flat_map(|it| &it.defects) {
            let mut left = earlier.count;
            for now in reading
                .defects
                .iter_mut()
                .filter(|it| it.failure.is_same_as(&earlier.failure))
            {
                let taken = left.min(now.count);
                (now.count, left) = (now.count - taken, left - taken);
            }
        }
        reading.defects.retain(|it| it.count > 0);
        Ok(reading)
    }

    fn read(&self, start: u64, end: u64) -> Result<Reading> {
        let first = bytes_at(&self.file, 0, start.min(FIRST_BYTES)).at(&self.path)?;
        (&self.file).seek(SeekFrom::Start(start)).at(&self.path)?;
        darner_intake::read(Cursor::new(first).chain((&self.file).take(end - start)))
    }
}

fn digest(file: &File, length: u64) -> std::io::Result<String> {
    let size = length.min(SAMPLE);
    Ok(content_id([
        bytes_at(file, 0, size)?,
        bytes_at(file, length - size, size)?,
    ]))
}

fn bytes_at(file: &File, offset: u64, size: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, offset).map(|()| bytes)
}
