//! The context that a fix needs, within a budget of tokens.

mod defect;
mod neighbours;
mod pieces;

use darner_domain::{Dropped, Failure, Pack, PackPart, Suspect, tokens_in};
use darner_syntax::SyntaxCache;

use crate::Withheld;
pub use neighbours::callers_of;
use pieces::{Body, Piece};

/// Around its best line, this much of the best suspect is shown whatever the budget.
const FEWEST_LINES_AROUND: u32 = 6;
/// For a part's caption and fences.
const FRAME: u32 = 12;

pub struct Packer<'a> {
    withheld: &'a Withheld<'a>,
    failures: &'a [Failure],
    /// Most useful first.
    pieces: Vec<Piece>,
}

impl<'a> Packer<'a> {
    /// `breaking` holds the diffs, by path, of the change that brought the failure.
    pub fn new(
        withheld: &'a Withheld<'a>,
        test_files: &darner_syntax::TestFiles,
        cache: SyntaxCache,
        failures: &'a [Failure],
        suspects: &[Suspect],
        breaking: &[(String, String)],
    ) -> Self {
        let pieces = pieces::by_usefulness(
            withheld.whole_tree(),
            test_files,
            cache,
            failures,
            suspects,
            breaking,
        );
        Self {
            withheld,
            failures,
            pieces,
        }
    }

    /// A function is shown whole or not at all, except that the first is narrowed to fit.
    pub fn pack(&self, budget: u32) -> Pack {
        let defect = defect::described(self.failures, self.withheld, budget / 5);
        let room = budget.saturating_sub(tokens_in(&defect));
        let (mut chosen, mut dropped) = (Vec::new(), Vec::new());
        for piece in &self.pieces {
            let withheld = self.withheld.covers(&piece.path);
            if !withheld {
                let is_first = chosen.is_empty();
                chosen.push(if is_first {
                    self.narrowed(piece, room)
                } else {
                    piece.clone()
                });
                if is_first || size(&self.parts(&chosen)) <= room {
                    continue;
                }
                chosen.pop();
            }
            dropped.push(Dropped {
                path: piece.path.clone(),
                role: piece.role.clone(),
                tokens: tokens_in(&self.text(piece)),
                withheld,
            });
        }
        let parts = self.parts(&chosen);
        Pack {
            tokens: tokens_in(&defect) + size(&parts),
            defect,
            parts,
            dropped,
            budget,
        }
    }

    fn narrowed(&self, piece: &Piece, room: u32) -> Piece {
        let mut narrow = piece.clone();
        if let Body::Lines { first, last, focus } = piece.body {
            let mut reach = last - first;
            // Half, so that the failing test fits too.
            let is_too_long = |it: &Piece, room| size(&self.parts(std::slice::from_ref(it))) > room;
            let room = if is_too_long(piece, room) {
                room / 2
            } else {
                room
            };
            while reach > FEWEST_LINES_AROUND && is_too_long(&narrow, room) {
                reach = reach * 3 / 4;
                narrow.body = Body::Lines {
                    first: focus.saturating_sub(reach).max(first),
                    last: (focus + reach).min(last),
                    focus,
                };
                narrow.role = format!("{}, in part", piece.role);
            }
        }
        narrow
    }

    /// In the order of files and lines, with pieces that overlap or nearly touch joined.
    fn parts(&self, pieces: &[Piece]) -> Vec<PackPart> {
        let mut pieces: Vec<_> = pieces.iter().collect();
        pieces.sort_by_key(|piece| (&piece.path, piece.body.lines()));
        let mut parts: Vec<PackPart> = Vec::new();
        for piece in pieces {
            if let Some(part) = parts.last_mut().filter(|part| part.path == piece.path)
                && let (Some((_, end)), Some((first, last))) = (&mut part.lines, piece.body.lines())
                && first <= *end + 3
            {
                *end = last.max(*end);
                if !part.roles.contains(&piece.role) {
                    part.roles.push(piece.role.clone());
                }
                continue;
            }
            parts.push(PackPart {
                path: piece.path.clone(),
                lines: piece.body.lines(),
                roles: vec![piece.role.clone()],
                text: piece.body.text().unwrap_or_default().to_owned(),
            });
        }
        for part in &mut parts {
            if let Some(lines) = part.lines {
                part.text = self.code(&part.path, lines);
            }
        }
        parts
    }

    fn text(&self, piece: &Piece) -> String {
        match piece.body.lines() {
            Some(lines) => self.code(&piece.path, lines),
            None => piece.body.text().unwrap_or_default().to_owned(),
        }
    }

    fn code(&self, path: &str, (first, last): (u32, u32)) -> String {
        let text = self.withheld.whole_tree().text(path).unwrap_or_default();
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .take(last as usize);
        lines
            .skip(first.saturating_sub(1) as usize)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn size(parts: &[PackPart]) -> u32 {
    let of = |it: &PackPart| {
        FRAME + tokens_in(&it.text) + tokens_in(&it.path) + tokens_in(&it.roles.join("; "))
    };
    parts.iter().map(of).sum()
}
