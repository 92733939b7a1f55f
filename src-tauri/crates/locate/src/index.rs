//! The definitions of the files that have been parsed. Nothing is parsed until it is asked for.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use darner_domain::SourceTree;
use darner_syntax::{
    Function, Node, Source, SyntaxCache, TestFiles, is_generated, is_library_path,
};

/// Anything longer is generated or minified.
pub(crate) const LARGEST_FILE: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UnitId(usize);

/// A function, a constant, or a line that lies in neither.
#[derive(Clone)]
pub(crate) struct Unit {
    pub(crate) path: String,
    pub(crate) source: Rc<Source>,
    pub(crate) definition: Function,
    pub(crate) is_test: bool,
    /// Generated, or a copy of a library.
    is_foreign: bool,
}

#[derive(Clone)]
struct Parsed {
    source: Rc<Source>,
    units: Vec<UnitId>,
}

pub(crate) struct Index<'a> {
    tree: &'a dyn SourceTree,
    pub(crate) test_files: &'a TestFiles,
    cache: SyntaxCache,
    files: HashMap<String, Option<Parsed>>,
    units: Vec<Unit>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(
        tree: &'a dyn SourceTree,
        test_files: &'a TestFiles,
        cache: SyntaxCache,
    ) -> Self {
        Self {
            cache,
            tree,
            test_files,
            files: HashMap::new(),
            units: Vec::new(),
        }
    }

    pub(crate) fn unit(&self, id: UnitId) -> &Unit {
        &self.units[id.0]
    }

    pub(crate) fn has_parsed(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub(crate) fn parsed_count(&self) -> usize {
        self.files.len()
    }

    /// In source order; none for an unsupported file.
    pub(crate) fn units_in(&mut self, path: &str) -> Vec<UnitId> {
        self.parsed(path)
            .map_or_else(Vec::new, |parsed| parsed.units.clone())
    }

    pub(crate) fn source(&mut self, path: &str) -> Option<Rc<Source>> {
        Some(Rc::clone(&self.parsed(path)?.source))
    }

    /// The innermost one around `line`.
    pub(crate) fn definition_at(&mut self, path: &str, line: u32) -> Option<UnitId> {
        let units = self.units_in(path);
        units.into_iter().rfind(|id| self.unit(*id).holds(line))
    }

    /// The innermost definition around `line`, or else that line alone.
    pub(crate) fn unit_at(&mut self, path: &str, line: u32) -> Option<UnitId> {
        if let Some(id) = self.definition_at(path, line) {
            return Some(id);
        }
        let source = self.source(path)?;
        let bytes = source.lines(line, line);
        if bytes.is_empty() {
            return None;
        }
        let id = self.add(path, &source, top_level_line(line, bytes));
        self.files.get_mut(path)?.as_mut()?.units.push(id);
        Some(id)
    }

    fn parsed(&mut self, path: &str) -> Option<&Parsed> {
        if !self.has_parsed(path) {
            let parsed = self.parse(path);
            self.files.insert(path.to_owned(), parsed);
        }
        self.files[path].as_ref()
    }

    fn parse(&mut self, path: &str) -> Option<Parsed> {
        let file = self.tree.file(path)?;
        if file.bytes.len() > LARGEST_FILE {
            return None;
        }
        let source = Rc::new(self.cache.source(path, &file.bytes)?);
        let definitions = source.definitions().iter().cloned();
        let units = definitions
            .map(|definition| self.add(path, &source, definition))
            .collect();
        Some(Parsed { source, units })
    }

    fn add(&mut self, path: &str, source: &Rc<Source>, definition: Function) -> UnitId {
        // A whole line can overhang the test that it lies in, so its middle is what counts.
        let middle = definition.bytes.start.midpoint(definition.bytes.end);
        self.units.push(Unit {
            path: path.to_owned(),
            source: Rc::clone(source),
            is_test: self.test_files.holds(path) || source.is_test_code(&(middle..middle)),
            is_foreign: is_library_path(path) || is_generated(path, source.bytes()),
            definition,
        });
        UnitId(self.units.len() - 1)
    }
}

impl Unit {
    /// Whether it is code that the project writes and ships.
    pub(crate) fn is_own(&self) -> bool {
        !self.is_test && !self.is_foreign
    }

    pub(crate) fn holds(&self, line: u32) -> bool {
        (self.definition.start_line..=self.definition.end_line).contains(&line)
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        self.source.nodes_in(&self.definition.bytes)
    }
}

fn top_level_line(line: u32, bytes: Range<usize>) -> Function {
    Function {
        name: "<module>".to_owned(),
        short_name: String::new(),
        owner: None,
        is_constant: false,
        start_line: line,
        body_line: line,
        end_line: line,
        bytes,
    }
}
