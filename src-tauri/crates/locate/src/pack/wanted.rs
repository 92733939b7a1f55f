//! The code that a model's reply says it is missing.

use darner_domain::{Pack, PackPart, SourceTree, pattern, tokens_in};
use darner_syntax::identifiers;

use super::Packer;
use super::pieces::{Body, Piece};
use crate::declarations::Declarations;
use crate::index::Index;

const MOST_WISHES: usize = 6;
/// One name may be declared in several places.
const MOST_NAMESAKES: usize = 3;
const FILES_SEARCHED: usize = 40;
const LINES_OF_A_TYPE: u32 = 40;
/// In tokens.
const LONGEST: u32 = 3_000;

pattern!(NEED = r"(?m)^[-*# ]*Need:\**(.+)$");
pattern!(QUOTED = r"`([^`\n]+)`");
pattern!(WORD = r"[\w$][\w$./:-]*[\w$]");
pattern!(TYPE = r"\b(?:class|struct|enum|interface|trait|type|record) +(\w+)");

impl Packer<'_> {
    /// What `reply` names on lines that start with `Need:`, or else in backticks, and `shown` lacks.
    pub fn named_in(&self, reply: &str, shown: &Pack) -> Vec<PackPart> {
        let pattern = if NEED.is_match(reply) { &NEED } else { &QUOTED };
        let wishes = pattern.captures_iter(reply).filter_map(|it| it.get(1));
        let near = self.pieces.first().map_or("", |it| &it.path);
        let mut finder = Finder {
            tree: self.withheld,
            index: Index::new(self.withheld, self.test_files, self.cache.clone()),
            declarations: Declarations::new(self.withheld),
            near,
        };
        let is_shown = |piece: &Piece| {
            let mut own = shown.parts.iter().filter(|it| it.path == piece.path);
            own.any(|part| match (part.lines, piece.body.lines()) {
                (Some(part), Some(piece)) => part.0 <= piece.0 && piece.1 <= part.1,
                _ => piece.body.text() == Some(&part.text),
            })
        };
        let mut chosen = Vec::new();
        for piece in wishes
            .take(MOST_WISHES)
            .flat_map(|it| finder.pieces_for(it.as_str()))
        {
            let piece = self.narrowed(&piece, LONGEST);
            if !is_shown(&piece)
                && super::size(&self.parts(&chosen)) + self.size_of(&piece) <= shown.budget
            {
                chosen.push(piece);
            }
        }
        self.parts(&chosen)
    }
}

struct Finder<'a> {
    tree: &'a dyn SourceTree,
    index: Index<'a>,
    declarations: Declarations<'a>,
    near: &'a str,
}

impl Finder<'_> {
    /// A wish may give a file, a name, or both.
    fn pieces_for(&mut self, wish: &str) -> Vec<Piece> {
        let (paths, mut files, mut names) = (self.tree.paths(), Vec::new(), Vec::new());
        for word in WORD.find_iter(wish).map(|it| it.as_str()) {
            let (path, rest) = word.split_once(':').unwrap_or((word, ""));
            let is_it = |it: &&String| {
                it.strip_suffix(path)
                    .is_some_and(|it| it.is_empty() || it.ends_with('/'))
            };
            let named = Vec::from_iter(paths.iter().filter(is_it).take(MOST_NAMESAKES).cloned());
            names.push(if named.is_empty() { word } else { rest });
            files.extend(named);
        }
        let mut pieces = Vec::new();
        for name in names {
            pieces.extend(self.declaring(&Vec::from_iter(identifiers(name)), &files));
        }
        match pieces.is_empty() {
            true => files.iter().filter_map(|it| self.file(it)).collect(),
            false => pieces,
        }
    }

    /// `name` is in its parts, as `Cart` and `total`. With `files`, it is looked for only there.
    fn declaring(&mut self, name: &[&str], files: &[String]) -> Vec<Piece> {
        let [before @ .., last] = name else {
            return Vec::new();
        };
        let mentioning = || self.declarations.files_mentioning(&[last], self.near);
        let files = if files.is_empty() {
            mentioning()
        } else {
            files.to_vec()
        };
        let (mut found, mut owned) = (Vec::new(), Vec::new());
        for path in files.iter().take(FILES_SEARCHED) {
            let units = self.index.units_in(path);
            let all = Vec::from_iter(units.iter().map(|id| &self.index.unit(*id).definition));
            for it in all.iter().filter(|it| it.short_name == *last) {
                let is_owned = it.owner.is_some() && it.owner.as_deref() == before.last().copied();
                let piece = asked_for(path, &it.name, (it.start_line, it.end_line));
                if is_owned { &mut owned } else { &mut found }.push(piece);
            }
            let text = self.tree.text(path).unwrap_or_default();
            let declares = |line: &str| TYPE.captures(line).is_some_and(|it| it[1] == **last);
            if let Some((_, first)) = text.lines().zip(1..).find(|it| declares(it.0)) {
                let members = all.iter().filter(|it| it.owner.as_deref() == Some(*last));
                let end = members
                    .map(|it| it.end_line)
                    .fold(first + LINES_OF_A_TYPE, u32::max);
                found.push(asked_for(
                    path,
                    last,
                    (first, end.min(text.lines().count() as u32)),
                ));
            }
        }
        let best = if owned.is_empty() { found } else { owned };
        best.into_iter().take(MOST_NAMESAKES).collect()
    }

    /// A long source file is given as its outline.
    fn file(&mut self, path: &str) -> Option<Piece> {
        let text = self.tree.text(path).filter(|it| !it.contains('\0'))?;
        let whole = asked_for(path, path, (1, text.lines().count().max(1) as u32));
        Some(
            match self
                .index
                .source(path)
                .filter(|_| tokens_in(&text) > LONGEST)
            {
                Some(source) => Piece {
                    role: "outline".to_owned(),
                    body: Body::Text(source.outline(|_| true)),
                    ..whole
                },
                None => whole,
            },
        )
    }
}

fn asked_for(path: &str, name: &str, (first, last): (u32, u32)) -> Piece {
    Piece {
        path: path.to_owned(),
        role: "asked for".to_owned(),
        name: Some(name.to_owned()),
        body: Body::Lines {
            first,
            last,
            focus: first,
        },
        longest: LONGEST,
        is_needed: true,
    }
}
