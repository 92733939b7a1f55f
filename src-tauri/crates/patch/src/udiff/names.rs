//! File names as diffs write them.

use darner_domain::Result;

use crate::lines::{self, content};
use crate::refusal::malformed;

/// One side of a `---` and `+++` pair.
#[derive(Default)]
pub(super) struct Side {
    /// `None` for `/dev/null`.
    pub(super) name: Option<String>,
    /// How `diff -N` marks a file that is absent.
    pub(super) dated_at_epoch: bool,
}

impl Side {
    pub(super) fn read(text: &[u8]) -> Result<Self> {
        let mut fields = content(text).splitn(2, |&byte| byte == b'\t');
        let name = name(fields.next().unwrap_or_default().trim_ascii())?;
        let date = fields.next().unwrap_or_default();
        Ok(Self {
            name: (name != "/dev/null").then_some(name),
            dated_at_epoch: date.starts_with(b"1970-01-01") || date.starts_with(b"1969-12-31"),
        })
    }
}

/// A name, with git's quoting undone.
pub(super) fn name(text: &[u8]) -> Result<String> {
    let bytes = match text {
        [b'"', quoted @ .., b'"'] => unquoted(quoted),
        _ => Some(text.to_vec()),
    };
    bytes
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .ok_or_else(|| malformed(lines::text(text), "the file's name is not UTF-8"))
}

/// The path in `diff --git a/PATH b/PATH`. Names may hold spaces, so it is known only when both agree.
pub(super) fn git_path(names: &[u8]) -> Option<String> {
    let mut spaces = (0..names.len()).filter(|&index| names[index] == b' ');
    spaces.find_map(|index| {
        let (old, new) = (name(&names[..index]).ok()?, name(&names[index + 1..]).ok()?);
        shared_path(&old, &new).map(str::to_owned)
    })
}

/// The path that two names have in common, but for a first folder such as `a/` and `b/`.
pub(super) fn shared_path<'a>(old: &'a str, new: &str) -> Option<&'a str> {
    if old == new {
        return Some(old);
    }
    let ((_, old), (_, new)) = (old.split_once('/')?, new.split_once('/')?);
    (old == new).then_some(old)
}

pub(super) fn without_prefix(name: &str) -> &str {
    name.strip_prefix("a/")
        .or(name.strip_prefix("b/"))
        .unwrap_or(name)
}

fn unquoted(quoted: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = quoted.iter().copied();
    let mut name = Vec::new();
    while let Some(byte) = bytes.next() {
        name.push(match byte {
            b'\\' => match bytes.next()? {
                b'a' => 0x07,
                b'b' => 0x08,
                b't' => b'\t',
                b'n' => b'\n',
                b'v' => 0x0b,
                b'f' => 0x0c,
                b'r' => b'\r',
                first @ b'0'..=b'3' => {
                    let digits = [first, bytes.next()?, bytes.next()?];
                    u8::from_str_radix(str::from_utf8(&digits).ok()?, 8).ok()?
                }
                other => other,
            },
            _ => byte,
        });
    }
    Some(name)
}
