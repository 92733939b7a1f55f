//! The context that a fix needs, within a budget of tokens.

mod defect;
mod neighbours;
mod pieces;
mod wanted;

use darner_domain::{Dropped, Failure, Pack, PackPart, SourceTree, Suspect, tokens_in};
use darner_syntax::SyntaxCache;
pub use neighbours::callers_of;
use pieces::{Body, Piece};

use crate::Withheld;

/// Around its best line, this much of the best suspect is shown whatever the budget.
const FEWEST_LINES_AROUND: u32 = 4;
/// For a part's caption and fences.
const FRAME: u32 = 12;
/// Pieces that may not be needed fill the pack to one such part of its budget.
const SMALL_PACK: u32 = 6;
/// In tokens. So much is small under any budget.
const ALWAYS_SMALL: u32 = 500;

pub struct Packer<'a> {
    withheld: &'a Withheld<'a>,
    test_files: &'a darner_syntax::TestFiles,
    cache: SyntaxCache,
    failures: &'a [Failure],
    /// Most useful first.
    pieces: Vec<Piece>,
}

impl<'a> Packer<'a> {
    /// `breaking` holds the diffs, by path, of the change that brought the failure.
    pub fn new(
        withheld: &'a Withheld<'a>,
        test_files: &'a darner_syntax::TestFiles,
        cache: SyntaxCache,
        failures: &'a [Failure],
        suspects: &[Suspect],
        breaking: &[(String, String)],
    ) -> Self {
        let pieces = pieces::by_usefulness(
            withheld.whole_tree(),
            test_files,
            cache.clone(),
            failures,
            suspects,
            breaking,
        );
        Self {
            withheld,
            test_files,
            cache,
            failures,
            pieces,
        }
    }

    /// The budget is a limit and no goal: code that is likely irrelevant is only named.
    pub fn pack(&self, budget: u32) -> Pack {
        let defect = defect::described(self.failures, self.withheld, budget / 5);
        let room = budget.saturating_sub(tokens_in(&defect));
        let small = room.min(ALWAYS_SMALL.max(budget / SMALL_PACK));
        let (mut chosen, mut dropped) = (Vec::new(), Vec::<Dropped>::new());
        for piece in &self.pieces {
            let withheld = self.withheld.covers(&piece.path);
            if !withheld {
                let (is_first, before) = (chosen.is_empty(), size(&self.parts(&chosen)));
                // The first gets half, so that the failing test fits too.
                let longest = match is_first && self.size_of(piece) > room {
                    true => piece.longest.min(room / 2),
                    false => piece.longest,
                };
                chosen.push(self.narrowed(piece, longest));
                let after = size(&self.parts(&chosen));
                if is_first || after <= if piece.is_needed { room } else { small } {
                    continue;
                }
                chosen.pop();
                if after - before.min(after) <= FRAME {
                    continue;
                }
            }
            if dropped
                .iter()
                .all(|it| it.path != piece.path || it.name.is_none() || it.name != piece.name)
            {
                dropped.push(Dropped {
                    path: piece.path.clone(),
                    role: piece.role.clone(),
                    name: piece.name.clone().filter(|_| !withheld),
                    tokens: self.size_of(piece),
                    withheld,
                });
            }
        }
        let parts = self.parts(&chosen);
        Pack {
            tokens: tokens_in(&defect) + size(&parts),
            defect,
            parts,
            dropped,
            budget,
            hint: None,
        }
    }

    fn size_of(&self, piece: &Piece) -> u32 {
        size(&self.parts(std::slice::from_ref(piece)))
    }

    fn narrowed(&self, piece: &Piece, room: u32) -> Piece {
        let mut narrow = piece.clone();
        if let Body::Lines { first, last, focus } = piece.body {
            let mut reach = last - first;
            while reach > FEWEST_LINES_AROUND && self.size_of(&narrow) > room {
                reach = reach * 3 / 4;
                narrow.body = Body::Lines {
                    first: focus.saturating_sub(reach).max(first),
                    last: (focus + reach).min(last),
                    focus,
                };
            }
            if narrow.body != piece.body {
                narrow.role = format!(
                    "{}, in part",
                    piece
                        .name
                        .as_ref()
                        .map_or(piece.role.clone(), |it| format!("{}: {it}", piece.role))
                );
            }
        }
        narrow
    }

    /// In the order of files and lines, with pieces that overlap or nearly touch joined.
    fn parts(&self, pieces: &[Piece]) -> Vec<PackPart> {
        let mut pieces: Vec<_> = pieces.iter().collect();
        pieces.sort_by_key(|piece| {
            (
                &piece.path,
                piece
                    .body
                    .lines()
                    .map(|(first, last)| (first, std::cmp::Reverse(last))),
            )
        });
        let mut parts: Vec<PackPart> = Vec::new();
        for piece in pieces {
            if let Some(part) = parts.last_mut().filter(|part| part.path == piece.path)
                && let (Some((_, end)), Some((first, last))) = (&mut part.lines, piece.body.lines())
                && first <= *end + 3
            {
                let adds_lines = last > *end;
                *end = last.max(*end);
                if !part.roles.contains(&piece.role)
                    && (adds_lines || !piece.role.ends_with("in part"))
                {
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
                part.text = lines_of(self.withheld.whole_tree(), &part.path, lines);
            }
        }
        parts
    }
}

fn lines_of(tree: &dyn SourceTree, path: &str, (first, last): (u32, u32)) -> String {
    let text = tree.text(path).unwrap_or_default();
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .take(last as usize);
    Vec::from_iter(lines.skip(first.saturating_sub(1) as usize)).join("\n")
}

fn size(parts: &[PackPart]) -> u32 {
    let of = |it: &PackPart| {
        FRAME + tokens_in(&it.text) + tokens_in(&it.path) + tokens_in(&it.roles.join("; "))
    };
    parts.iter().map(of).sum()
}
