//! What a commit says of itself.

use std::sync::LazyLock;

use regex::Regex;

use super::LookAlike;

/// Words end where ASCII does, since Chinese puts no space around an English word.
fn pattern(source: &str) -> Regex {
    let source = source.replace(r"\b", r"(?-u:\b)");
    Regex::new(&format!("(?i){source}")).expect("the pattern is valid")
}

const CLOSES_AN_ISSUE: &str = r"\b(fix(e[sd])?|close[sd]?|resolve[sd]?)\b:? +(issue +)?(\S*#\d|gh-\d|https?://\S+/issues/\d|(?-i:[A-Z][A-Z0-9]+)-\d)|(关闭|解决|修复) *#\d";

static FIXES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"\b((bug|hot)?fix(e[sd]|ing)?|bugs?|defect|regression|crash(e[sd])?|repair(s|ed)?)\b|\bissue +#?\d|\bCVE-\d|{CLOSES_AN_ISSUE}|修复|修復|修正|修掉|缺陷|故障|崩溃|解决.*(问题|错误|异常|报错|失败)"
    ))
});
static BODY_FIXES: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{CLOSES_AN_ISSUE}|(?m)^(fix(e[sd])?\b|修复)")));
/// Where the word means something else.
static OTHER_SENSES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(an?|the|use[sd]?|using|add|to|with|for|of|support) fixed\b|\bfixed-\w+|--fix\b|\bbug[- ](report|tracker|bounty|template|icon)s?\b|\b(linear|logistic) regression\b|\bregression (test|suite|model)s?\b|\bcrash (report|course)\w*|缺陷(模板|报告|管理)",
    )
});
/// With one of these, what sounds harmless changed what the program does.
static SYMPTOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(crash\w*|caus\w+|br(oke|eak)\w*|bugs?|regression|leak\w*|missing|guard\w*|check\w*|handl\w+|prevent\w*|avoid\w*|(to|and) fix)\b|(?-i:[a-z](Error|Exception))\b|导致|崩溃|异常|缺陷|报错|失败|错误",
    )
});
/// What it says outright.
static DECLARED: LazyLock<[(Regex, LookAlike); 8]> = LazyLock::new(|| {
    let kind = |names: &str| {
        format!(r"^\W*({names})((\(.*\))?!? *[:：]|\])|^\W*\w+\(({names})\)!? *[:：]")
    };
    [
        (r"^merge (branch|pull|remote|tag)\b|^合并(分支|请求)".to_owned(), LookAlike::Merge),
        (kind("docs?|readme|文档"), LookAlike::Documentation),
        (kind("style|lint"), LookAlike::Formatting),
        (kind("refactor|perf|重构"), LookAlike::Refactoring),
        (kind("deps|deps-dev") + r"|^(bump|upgrade|update) (\S+ (from|to) v?\d|(the )?(version|dep))|^bump \S+ to fix", LookAlike::Dependencies),
        (kind("build|ci|release"), LookAlike::Build),
        (kind("tests?"), LookAlike::Tests),
        (kind("feat|feature"), LookAlike::Feature),
    ]
    .map(|(source, kind)| (pattern(&source), kind))
});
/// Only as the subject's verb or its whole object: a fix may well be about a grammar or a clean-up.
static HINTED: LazyLock<[(Regex, LookAlike); 5]> = LazyLock::new(|| {
    let object = |words: &str| {
        format!(
            r"^\W*fix\w*:? +((an?|some|the|minor|few) +)*({words})( (errors?|mistakes?|issues?|warnings?))?( in .*|[^a-z]*)$"
        )
    };
    [
        (object("spelling|grammar|wording") + r"|\btypos?\b|错别字|拼写|文案", LookAlike::Documentation),
        (
            object("formatting|style|whitespace|indentation|warnings?|lint(s|er|ing)?|cod(e|ing) (style|format\\w*)|import order\\w*|type (hint|annotation)s?")
                + r"|\b(pep ?8|flake8|pyflakes|pylint|isort|ruff|mypy|clippy|eslint|prettier|rustfmt|gofmt|checkstyle)\b|代码(格式|风格)",
            LookAlike::Formatting,
        ),
        (r"^\W*(refactor\w*|clean(ed)? ?up|rename[sd]?)\b|^(重构|重命名)".to_owned(), LookAlike::Refactoring),
        (r"^(升级|更新).*(依赖|版本)".to_owned(), LookAlike::Dependencies),
        (r"^\W*(add|implement|introduce)\w*\b|^(新增|添加)".to_owned(), LookAlike::Feature),
    ]
    .map(|(source, kind)| (pattern(&source), kind))
});

/// `None` when it does not speak of a fix at all.
pub fn sounds_like_a_fix(message: &str) -> Option<Result<(), LookAlike>> {
    let (subject, body) = message
        .trim_start()
        .split_once('\n')
        .unwrap_or((message, ""));
    let subject = OTHER_SENSES.replace_all(subject.trim(), " ");
    let is_squashed = ["fixup!", "squash!", "Revert \"", "revert: "]
        .iter()
        .any(|it| subject.starts_with(it));
    if is_squashed || !FIXES.is_match(&subject) && !BODY_FIXES.is_match(body) {
        return None;
    }
    let hinted = HINTED.iter().filter(|_| !SYMPTOM.is_match(&subject));
    let found = DECLARED
        .iter()
        .chain(hinted)
        .find(|(pattern, _)| pattern.is_match(&subject));
    Some(found.map_or(Ok(()), |(_, kind)| Err(*kind)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_tells_a_fix_from_what_sounds_like_one() {
        for (expected, messages) in [
            (
                Some(Ok(())),
                "Fix date format parsing|fix(cart): round once|修复空列表导致的崩溃|修改登录bug|解决金额为负的问题|\
                Handle empty carts\n\nCloses #12|Stop at the last page (issue 7)|Fix typo that caused a NameError|Round once\n\nResolves SHOP-41|\
                Fix memory leak in connection cleanup|Fix temp files not cleaned up on exit|Fixed size calculation for empty arrays|\
                Fix grammar for nested lists|Fix parsing of type annotations|Bump counter only once, fixes #12|Add a missing lock, fixes #5|\
                修复重命名文件失败的问题|修复更新用户时版本号不递增的问题|合并订单时金额计算错误修复|新增用户时报错，已修复|解决登录失败",
            ),
            (
                None,
                "Add a prefix option|Move the fixtures|Debug logging|Use a fixed-width font|Round once (#12)|Add a bug report form|fixup! Fix rounding|Add --fix option|Use fixed timestep|Add bug icon",
            ),
            (
                Some(Err(LookAlike::Documentation)),
                "Fix typo|docs: fix a link|fix(docs): a link|修复错别字|[docs] fix example",
            ),
            (
                Some(Err(LookAlike::Formatting)),
                "Fix formatting|fix flake8 errors|style: fix quotes|修复代码格式",
            ),
            (
                Some(Err(LookAlike::Refactoring)),
                "Refactor the cart, fixes #3|refactor: fix names|重构并修复命名",
            ),
            (
                Some(Err(LookAlike::Dependencies)),
                "Bump requests to fix CVE-2024-1|fix(deps): update serde|升级依赖以修复漏洞",
            ),
            (
                Some(Err(LookAlike::Feature)),
                "feat: export as CSV\n\nCloses #9|Add support for yen\n\nFixes #4|Add CSV export (closes #14)|✨ feat: add export, closes #3",
            ),
        ] {
            for message in messages.split('|') {
                assert_eq!(sounds_like_a_fix(message), expected, "{message}");
            }
        }
    }
}
