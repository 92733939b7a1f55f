//! What the words around a code fence say about it.

use darner_domain::pattern;
use regex::Regex;

use crate::draft::Draft;
use crate::path::undecorated;

pattern!(PATH = r"(?i)^[\w./@+-]*(?:/[\w.@+-]+|[\w-]{2}\.[a-z]\w*)$|^\w?\.[a-z][\w.-]+$");
pattern!(
    LABEL = r"(?i)^(?:[#*\s/;-]*\s|\*+|<!--\s*|\d+\.\s+)?(?:(?:new )?file(?:name|path)?\**:\**|path:)?\s*(.*?)\s*(?:\((?:new|new file|updated)\)\W*|\*/|-->)?$"
);
pattern!(
    ILLUSTRATION = r"(?i)\b(?:examples?|e\.g|for instance|illustrat\w+|usage|currently|(?:current|original|old|buggy) (?:code|version|file|contents?)|something like|could|might|would|alternative\w*|suppose|imagine|do not|don't)\b|^\W*(?:before\W*$|output\b)"
);
pattern!(DIAGNOSIS = r"(?i)\b(?:(?:bug|problem|culprit) is|looks like)\b");
pattern!(
    WHOLE = r"(?i)\b(?:full|whole|complete|entire),?(?: (?:new|updated|fixed|corrected))? (?:file|contents?)\b"
);
pattern!(CHANGE = r"(?i)\b(?:updated?|fix(?:ed)?|corrected|replace|rewrit\w+|new version)\b");
pattern!(CREATION = r"(?i)\b(?:create|new file)\b");
// "Create a `re.Pattern`" names no file.
pattern!(
    NEW_NAME = r"(?i)\b(?:create|(?:create (?:a|the)|new) (?:file|module))(?: called| named| at)?[,:]? \**`([^`]+)`"
);

/// The last line of prose before a fence.
pub(super) struct Caption<'a>(pub(super) &'a str);

impl Caption<'_> {
    pub(super) fn is_illustration(&self) -> bool {
        self.says(&ILLUSTRATION) || (self.says(&DIAGNOSIS) && !self.says(&CHANGE))
    }

    pub(super) fn says_whole(&self) -> bool {
        self.says(&WHOLE)
    }

    pub(super) fn says_changed(&self) -> bool {
        self.says(&CHANGE) || self.says_whole() || self.says_new()
    }

    pub(super) fn says_new(&self) -> bool {
        self.says(&CREATION)
    }

    /// The one file that a sentence speaks of.
    pub(super) fn mentioned_file(&self, draft: &Draft) -> Option<String> {
        if let Some(found) = NEW_NAME.captures(self.0).filter(|it| PATH.is_match(&it[1])) {
            return Some(found[1].to_owned());
        }
        let mut names = self
            .0
            .split_whitespace()
            .map(undecorated)
            .filter(|name| draft.holds(name));
        let first = names.next()?;
        names.all(|other| other == first).then(|| first.to_owned())
    }

    /// A path such as `examples/update.py` says nothing.
    fn says(&self, wording: &Regex) -> bool {
        let words = self
            .0
            .split_whitespace()
            .filter(|word| !PATH.is_match(undecorated(word)));
        wording.is_match(&words.collect::<Vec<_>>().join(" "))
    }
}

/// The path in a line that holds nothing else, but for a label, Markdown or comment signs.
pub(super) fn sole_path(line: &str, draft: &Draft) -> Option<String> {
    let name = undecorated(LABEL.captures(line.trim())?.get(1)?.as_str());
    (draft.holds(name) || PATH.is_match(name)).then(|| name.to_owned())
}

/// The path in `python:a.py`, `python a.py`, `python title="a.py"` or `a.py`.
pub(super) fn path_in_info(info: &str, draft: &Draft) -> Option<String> {
    let mut words = info.split([' ', ':', '=']).map(undecorated);
    // A first word is a language, even where a file is called `make` or `sh`.
    let first = words.next().filter(|word| PATH.is_match(word));
    first
        .or_else(|| words.find(|word| draft.holds(word) || PATH.is_match(word)))
        .map(str::to_owned)
}
