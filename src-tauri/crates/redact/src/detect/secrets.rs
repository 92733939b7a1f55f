//! What counts as a secret.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Inside JSON a word can follow `\n`, where there is no word boundary.
const WORD_START: &str = r"(?:(?-u:\b)|\\[nrt])";
const KEY_BEGIN: &str = r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----";
const KEY_END: &str = r"-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----";
/// How a secret's name ends. `token_type` and `max_tokens` are not such names.
const NAME: &str =
    r"(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|(?:API|ACCESS|ACCOUNT|PRIVATE|SECRET)[_-]?KEY)";
/// An unquoted value. It takes an opening bracket along, by which a call is recognised.
const BARE_VALUE: &str = r#"[^\s"'`\\,;&=<>(){}\[\]][^\s"'`\\,;&<>(){}\[\]]{3,}[(\[<{]?"#;

const PROVIDER_KEYS: &[&str] = &[
    r"sk-[A-Za-z0-9_-]{20,}",                      // OpenAI, Anthropic, DeepSeek
    r"gh[pousr]_[A-Za-z0-9]{30,}",                 // GitHub
    r"github_pat_[A-Za-z0-9_]{30,}",               // GitHub, fine-grained
    r"gl(?:pat|rt|dt|cbt|ptt)-[A-Za-z0-9_-]{20,}", // GitLab
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",                  // AWS
    r"AIza[A-Za-z0-9_-]{35}",                      // Google
    r"ya29\.[A-Za-z0-9_-]{20,}",                   // Google OAuth
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",              // Slack
    r"hooks\.slack\.com/services/[A-Za-z0-9/]{20,}", // Slack webhook
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",       // Stripe
    r"sntry[su]_[A-Za-z0-9+/=_-]{30,}",            // Sentry
    r"(?:npm|hf)_[A-Za-z0-9]{30,}",                // npm, Hugging Face
    r"pypi-AgE[A-Za-z0-9_-]{30,}",                 // PyPI
    r"SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}", // SendGrid
    r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{4,}\.[A-Za-z0-9_-]*", // JWT
];

/// Compiling every pattern takes longer than many a command, so each waits until it is needed.
struct Deferred {
    source: String,
    compiled: OnceLock<Regex>,
}

impl Deferred {
    fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            compiled: OnceLock::new(),
        }
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| pattern(&self.source))
    }
}

struct Rule {
    /// Its first group is the secret.
    shape: Deferred,
    /// Values that have the shape and are no secret.
    unless: Option<Deferred>,
}

/// Rules, each group behind a cheap pattern that all of their matches hold.
static RULES: LazyLock<[(Regex, Vec<Rule>); 5]> = LazyLock::new(|| {
    let stand_in = r"^(?:\$\{.*|\$[A-Z_]+|\{.*\}|<.*>|%\(?\w*\)?s|\*+|\[REDACTED(?:-[0-9]+)?\])$";
    let expression = format!(r"{stand_in}|[(\[<{{]$|^\*?[A-Za-z_]+(?:(?:\.|::)[A-Za-z_]\w*)+\??$");
    let name_or_expression = format!(
        r"{expression}|^[^0-9]*$|^.{{0,5}}$|^[a-z]+\d{{0,3}}(?:_[a-z]+\d{{0,3}})+$|^token\d$"
    );
    let assigned = format!(r#"(?i){NAME}(?:\\?["']\]?|: *[&\w]+)? *(?:=>|:=|=|:) *[br]?"#);
    // A quote followed by one of these closes a string, as in `input("Password: ")`.
    let first = r#"[^\s"'\\,:;+)}\]]"#;
    let base64 = r"[A-Za-z0-9+/=]{16,}";
    let line_break = r#"(?:[\s"'+,]|\\+[rn"])+"#;

    let rule = |shape: &str, unless: Option<&str>| Rule {
        shape: Deferred::new(shape),
        unless: unless.map(Deferred::new),
    };
    let literal = |shape: &str| rule(shape, Some(stand_in));
    let of_providers = vec![rule(
        &format!("{WORD_START}({})", PROVIDER_KEYS.join("|")),
        None,
    )];
    let private_keys = vec![
        rule(&format!(r#"({KEY_BEGIN}[^"']*?{KEY_END})"#), None),
        // A key that was cut short, or is spread over several string literals.
        rule(
            &format!("{KEY_BEGIN}{line_break}({base64}(?:{line_break}{base64})*)"),
            None,
        ),
    ];
    let in_urls = vec![
        literal(r#"://[^\s/:@"'\\]*:([^\s/"'\\]+)@"#),
        literal(r"://([A-Za-z0-9_-]{20,})@"),
    ];
    let in_headers = vec![
        literal(
            r#"(?i)authorization\\?["']?\]? *[:=,] *\\?["']?(?:bearer|basic|token) +([\w.~+/=-]{6,})"#,
        ),
        literal(r"(?i)authorization: *([\w~+/=-]{20,})"),
        literal(r"Bearer +([\w.~+/=-]{20,})"),
    ];
    let named = vec![
        literal(&format!(r#"{assigned}"({first}(?:[^"\\\n]|\\.){{3,}})""#)),
        literal(&format!(
            r#"{assigned}'({first}(?:[^'"\\\n]|\\.|"\w){{3,}})'"#
        )),
        literal(&format!(
            r#"{assigned}\\"({first}(?:[^"\\\n]|\\[^"]){{3,}})\\""#
        )),
        // Environment variables, options and query strings hold values, even when they are words.
        rule(&format!("{NAME}=({BARE_VALUE})"), Some(&expression)),
        rule(
            &format!(r"(?i)(?:--|[?&;])[\w-]*{NAME}=({BARE_VALUE})"),
            Some(&expression),
        ),
        rule(
            &format!("(?i){NAME}(?: *= *|: +)({BARE_VALUE})"),
            Some(&name_or_expression),
        ),
    ];
    [
        (pattern(""), of_providers),
        (pattern("PRIVATE KEY"), private_keys),
        (pattern("://"), in_urls),
        (pattern("(?i)authorization|bearer"), in_headers),
        (pattern(&format!("(?i){NAME}")), named),
    ]
});

/// Where the secrets are: in order, and never overlapping.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let groups = RULES.iter().filter(|(clue, _)| clue.is_match(text));
    for Rule { shape, unless } in groups.flat_map(|(_, rules)| rules) {
        let values = shape
            .regex()
            .captures_iter(text)
            .filter_map(|groups| groups.get(1));
        let is_harmless =
            |value: &str| unless.as_ref().is_some_and(|it| it.regex().is_match(value));
        found.extend(
            values
                .filter(|value| !is_harmless(value.as_str()))
                .map(|value| value.range()),
        );
    }
    merged(found)
}

pub(crate) fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}
