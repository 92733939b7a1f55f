//! Carrying an edit over to a file that is indented differently.

use crate::lines::is_blank;

const TAB_WIDTHS: [usize; 3] = [4, 2, 8];

/// The one difference in indentation between all the lines quoted and the lines found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    tab_width: usize,
    columns: isize,
    to_tabs: bool,
}

impl Shift {
    pub(crate) fn between(quoted: &[&[u8]], found: &[&[u8]]) -> Option<Self> {
        let pairs = || quoted.iter().zip(found).filter(|(line, _)| !is_blank(line));
        let to_tabs = pairs().any(|(_, line)| line.starts_with(b"\t"));
        let shifts = TAB_WIDTHS.into_iter().filter_map(|tab_width| {
            let mut gaps =
                pairs().map(|(quoted, found)| width(found, tab_width) - width(quoted, tab_width));
            let columns = gaps.next()?;
            gaps.all(|gap| gap == columns).then_some(Self {
                tab_width,
                columns,
                to_tabs,
            })
        });
        shifts.min_by_key(|shift| shift.columns != 0)
    }

    /// Whether the new lines could just as well have the file's indentation already.
    pub(crate) fn is_doubtful(self, quoted: &[&[u8]], new: &[&[u8]]) -> bool {
        let widths = |lines: &[&[u8]]| -> Vec<isize> {
            let written = lines.iter().filter(|line| !is_blank(line));
            written.map(|line| width(line, self.tab_width)).collect()
        };
        let (quoted, new) = (widths(quoted), widths(new));
        let (Some(quoted_first), Some((new_first, new_rest))) = (quoted.first(), new.split_first())
        else {
            return false;
        };
        let found_first = quoted_first + self.columns;
        let only_the_first_is_off = quoted.len() == 1
            && !new_rest.is_empty()
            && new_rest.iter().all(|width| *width >= found_first);
        (self.columns != 0 && *new_first == found_first)
            || (self.columns > 0 && only_the_first_is_off)
    }

    /// `None` when the line would fall left of the margin or between two tab stops.
    pub(crate) fn apply(self, line: &[u8]) -> Option<Vec<u8>> {
        if is_blank(line) {
            return Some(Vec::new());
        }
        let columns = usize::try_from(width(line, self.tab_width) + self.columns).ok()?;
        let indent = if self.to_tabs {
            columns
                .is_multiple_of(self.tab_width)
                .then(|| b"\t".repeat(columns / self.tab_width))?
        } else {
            b" ".repeat(columns)
        };
        Some([&indent, line.trim_ascii_start()].concat())
    }
}

fn width(line: &[u8], tab_width: usize) -> isize {
    let widths = line.iter().map_while(|byte| match byte {
        b' ' => Some(1),
        b'\t' => Some(tab_width as isize),
        _ => None,
    });
    widths.sum()
}
