//! How much is read before the input is refused.

use std::fmt::Display;
use std::io::{self, Read};

use darner_domain::Error;

/// Of a log, and of all that an archive expands to.
pub(crate) const LARGEST_INPUT: u64 = 1 << 30;
/// JSON and XML are held in memory whole.
pub(crate) const LARGEST_DOCUMENT: u64 = 64 << 20;
pub(crate) const LONGEST_LINE: u64 = 8 << 20;
pub(crate) const DEEPEST_NESTING: usize = 128;
pub(crate) const MOST_ENTRIES: usize = 10_000;

/// Past this many different failures, the rest are only counted.
pub(crate) const MOST_FAILURES: usize = 1000;

pub(crate) fn refusal(cause: impl Display) -> Error {
    Error::bad_input(
        format!("It was not read: {cause}."),
        "Give only the part that matters, such as the failing job's log.",
    )
}

pub(crate) fn over(what: &str, limit: u64) -> String {
    format!("{what} over the limit of {} MB", limit >> 20)
}

/// Fails at the limit, where `take` would end as if the input were whole.
pub(crate) struct Bounded<R> {
    pub(crate) source: R,
    pub(crate) left: u64,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(buffer)?;
        let left = self.left.checked_sub(read as u64);
        self.left = left.ok_or_else(|| io::Error::other(over("it is", LARGEST_INPUT)))?;
        Ok(read)
    }
}
