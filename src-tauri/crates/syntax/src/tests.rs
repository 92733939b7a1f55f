use super::*;

fn texts(path: &str, code: &str, kind: Kind) -> Vec<String> {
    let source = Source::parse(path, code.as_bytes()).unwrap();
    let nodes = source.nodes().iter().filter(|node| node.kind == kind);
    nodes
        .map(|node| {
            source
                .text(node.name.as_ref().unwrap_or(&node.bytes))
                .into()
        })
        .collect()
}

/// One program in each language.
const SAMPLES: [(&str, &str); 9] = [
    (
        "a.py",
        "LIMIT = 3\nclass Cart:\n    @cached\n    def pick(self, xs):\n        if not ready(xs) and box.size < LIMIT:\n            return xs[0]  # or 7\n        log('none', True)\n",
    ),
    (
        "a.rs",
        "const LIMIT: u8 = 3;\nimpl<T> Cart<T> {\n    fn pick(&self, xs: &[u8]) -> u8 {\n        if !ready(xs) && b.size < LIMIT {\n            return xs[0]; } // or 7\n        log(\"none\", true)\n    }\n}\n",
    ),
    ("a.js", SCRIPT),
    ("a.ts", SCRIPT),
    ("a.tsx", SCRIPT),
    (
        "A.java",
        "\nclass Cart { static final int LIMIT = 3;\n  int pick(int[] xs) {\n    if (!ready(xs) && box.size < LIMIT)\n      return xs[0]; // or 7\n    log(\"none\", true);\n  }\n}\n",
    ),
    (
        "a.go",
        "package a\nconst LIMIT = 3\nfunc (*Cart) pick(xs []int) int {\n\tif !ready(xs) && box.size < LIMIT {\n\t\treturn xs[0] } // or 7\n\tlog(\"none\", true)\n}\n",
    ),
    ("a.cpp", CLASS),
    ("a.h", CLASS),
];
const CLASS: &str = "const int LIMIT = 3;\nclass Cart {\n  int pick(int *xs) {\n    if (!ready(xs) && box.size < LIMIT)\n      return xs[0]; // or 7\n    log(\"none\", true);\n  }\n};\n";
const SCRIPT: &str = "const LIMIT = 3;\nclass Cart {\n  pick(xs) {\n    if (!ready(xs) && box.size < LIMIT)\n      return xs[0]; // or 7\n    log('none', true);\n  }\n}\n";

#[test]
fn every_table_reads_the_same_program_the_same_way() {
    for (path, code) in SAMPLES {
        let of = |kind| texts(path, code, kind);
        assert_eq!(first_syntax_error(path, code.as_bytes()), None, "{path}");
        let found = functions(path, code.as_bytes());
        let outline: Vec<_> = found
            .iter()
            .map(|function| (&*function.name, function.start_line, function.end_line))
            .collect();
        assert_eq!(outline, [("Cart.pick", 3, 7)], "{path}");
        assert_eq!(of(Kind::Constant), ["LIMIT"], "{path}");
        assert_eq!(of(Kind::Call), ["ready", "log"], "{path}");
        assert_eq!(of(Kind::Member), ["size"], "{path}");
        assert_eq!(of(Kind::Number), ["3", "0"], "{path}");
        assert_eq!(of(Kind::Index), ["xs[0]"], "{path}");
        assert!(of(Kind::Binding).contains(&"xs".into()), "{path}");
        assert!(!of(Kind::Variable).contains(&"size".into()), "{path}");
        assert_eq!(of(Kind::Operation).len(), 2, "{path}");
        for kind in [Kind::Condition, Kind::Negation, Kind::String, Kind::Keyword] {
            assert_eq!(of(kind).len(), 1, "{path} {kind:?}");
        }
        let declared = Language::of(path).unwrap().declared_names(code.as_bytes());
        assert!(
            declared.contains("pick") && declared.contains("LIMIT"),
            "{path}"
        );
        assert!(!declared.contains("size"), "{path}");
    }
}

#[test]
fn every_table_gives_complexity_scope_and_an_outline() {
    for (path, code) in SAMPLES {
        let source = Source::parse(path, code.as_bytes()).unwrap();
        let pick = &source.definitions()[1].bytes;
        assert_eq!(source.complexity(pick), 3, "{path}");
        assert!(source.locals_at(pick).contains("xs"), "{path}");
        let outline = source.outline(|_| true);
        let holds = |part| outline.contains(part);
        assert!(
            holds("LIMIT") && holds("Cart") && holds("pick(") && holds("..."),
            "{outline}"
        );
        assert!(!holds("ready") && !holds("or 7"), "{outline}");
    }
}

#[test]
fn every_table_reads_imports() {
    for (path, code) in [
        ("a.py", "from shop.fees import fee as cost\n"),
        ("a.py", "import shop.fees\n"),
        ("a.rs", "use crate::shop::fees::{fee, Rate};\n"),
        ("a.js", "const { fee } = require('./shop/fees');\n"),
        ("a.ts", "import { fee } from '../shop/fees.js';\n"),
        ("a.c", "#include \"shop/fees.h\"\n"),
        ("A.java", "import static shop.fees.fee;\n"),
        (
            "a.go",
            "package a\nimport (\n\t\"example.com/shop/fees\"\n)\n",
        ),
    ] {
        let source = Source::parse(path, code.as_bytes()).unwrap();
        let names: Vec<_> = source
            .imports()
            .iter()
            .map(|it| it.names().join(" "))
            .collect();
        assert!(
            matches!(&names[..], [only] if only.contains("shop fees")),
            "{path}: {names:?}"
        );
    }
}

#[test]
fn a_file_without_a_table_answers_nothing() {
    for path in ["Makefile", "notes.txt", "a.py/b", ""] {
        assert!(Source::parse(path, b"def (").is_none());
        assert_eq!(first_syntax_error(path, b"def ("), None);
        assert_eq!(functions(path, b"def f(): pass"), []);
        assert_eq!(inline_tests(path, b"#[test] fn f() {}"), []);
    }
}

#[test]
fn errors_are_placed_and_do_not_hide_the_rest() {
    let code = b"fn a() {}\nfn b() { let x = ; }\nfn c() {}\n";
    assert_eq!(first_syntax_error("a.rs", code), Some(2));
    assert_eq!(functions("a.rs", code).len(), 3);
    assert_eq!(first_syntax_error("a.py", b"x = 1\ny = x +* 2\n"), Some(2));
    assert_eq!(first_syntax_error("a.py", b""), None);
    let noise: Vec<u8> = (0..=255).collect();
    for (path, _) in SAMPLES {
        assert!(first_syntax_error(path, &noise).is_some(), "{path}");
        assert_eq!(functions(path, &noise), [], "{path}");
    }
}

#[test]
fn nested_and_assigned_functions_have_qualified_names() {
    let names = |path, code: &str| -> Vec<_> {
        let found = functions(path, code.as_bytes());
        found.into_iter().map(|function| function.name).collect()
    };
    assert_eq!(
        names("a.py", "def f():\n  def g(): pass\ndef h(): pass"),
        ["f", "f.g", "h"]
    );
    let script = "const f = () => 1;\nexports.g = function () {};\nit('adds up', () => {});";
    assert_eq!(names("a.js", script), ["f", "g", "adds up"]);
}

#[test]
fn an_edit_keeps_every_other_byte() {
    let code = b"\xef\xbb\xbf# caf\xe9\r\ndef f(\xc3\xa9):\r\n\treturn \xc3\xa9 < '\xff'\r\n";
    let source = Source::parse("a.py", code).unwrap();
    let comparison = source
        .nodes()
        .iter()
        .find(|node| node.kind == Kind::Operation)
        .unwrap();
    let operator = &comparison.operators[0];
    assert_eq!(source.line_of(operator.start), 3);
    assert_eq!(
        source.replaced(operator, "<=").unwrap(),
        b"\xef\xbb\xbf# caf\xe9\r\ndef f(\xc3\xa9):\r\n\treturn \xc3\xa9 <= '\xff'\r\n"
    );
    assert_eq!(source.replaced(operator, "<)"), None);
    let lossy = source.text(&comparison.bytes);
    assert_eq!(source.replaced(&comparison.bytes, &lossy), None);
}

#[test]
fn inline_tests_are_outermost_and_include_their_attributes() {
    assert!(Language::of("a.rs").unwrap().has_inline_tests());
    assert!(!Language::of("a.py").unwrap().has_inline_tests());
    let module = "#[allow(unused)]\n#[cfg(test)]\n// why\nmod tests { #[test] fn a() {} }";
    let free = "#[tokio::test(start_paused = true)]\n#[ignore]\nasync fn b() {}";
    let gated = "#[cfg(all(unix, test))]\nuse x::y;";
    let scoped = "mod checks { #![cfg(test)] fn c() {} }";
    let code = format!(
        "#[cfg(not(test))] fn real() {{}}\n#[cfg(any(test, unix))] fn both() {{}}\n\
         #[cfg(feature = \"test\")] #[testing] fn also() {{}}\n#![no_std]\n\
         {module}\nmod inner {{ {free} }}\n{gated}\n{gated}\n{scoped}"
    );
    let found = inline_tests("a.rs", code.as_bytes());
    let found: Vec<_> = found
        .iter()
        .map(|test| (&*test.name, &code[test.bytes.clone()]))
        .collect();
    let expected = [
        ("tests", module),
        ("inner::b", free),
        ("use x::y;", gated),
        ("use x::y; (2)", gated),
        ("checks", scoped),
    ];
    assert_eq!(found, expected);
}

#[test]
fn tests_are_told_from_production_code_by_path() {
    let tests = "tests/data.json pkg/test/a.js src/__tests__/a.tsx src/test/java/A.java \
        x/testdata/in.txt src/__snapshots__/a.js.snap test_a.py src/a_test.py shop/tests.py \
        src/conftest.py a_test.go src/a.test.ts a.spec.js src/tests.rs src/snapshots/a.snap test.js";
    for path in tests.split(' ') {
        assert!(is_test_path(path), "{path}");
    }
    let production = "src/click/testing.py src/jinja2/tests.py latest.py contest/a.py attest.go \
        src/main/java/test/A.java src/main/java/AbTest.java src/test_result.rs tests test_plan.md";
    for path in production.split(' ') {
        assert!(!is_test_path(path), "{path}");
    }
}

#[test]
fn names_split_into_words_and_compare_by_them() {
    assert_eq!(
        words("parseHTTPDate_v2 ok"),
        ["parse", "http", "date", "v", "ok"]
    );
    assert!(name_similarity("lenght", "length") > name_similarity("min_size", "size_limit"));
    assert!(name_similarity("min_size", "size_limit") > name_similarity("min_size", "colour"));
}

#[test]
fn every_table_fits_its_grammar() {
    for language in crate::languages::ALL {
        assert!(language.query().pattern_count() > 0);
        assert!(language.flow_query().pattern_count() > 0);
    }
}

#[test]
fn a_shape_ignores_wording_and_nothing_else() {
    let shape = |code: &str| Source::parse("a.py", code.as_bytes()).unwrap().shape();
    let code = "def f(a):\n    t = a + 1\n    u = 'x\\ny'\n    if a:\n        g(t)\n    return u\n";
    let reworded =
        "def f(a):\n  sum=a+1 # one more\n\n  u = \"x\\ny\"\n  if a:\n    g( sum )\n  return u\n";
    assert_eq!(shape(code), shape(reworded));
    for (old, new) in [
        ("g(t)", "g(u)"),
        ("g(t)", "h(t)"),
        ("'x", "'z"),
        ("    return", "        return"),
        ("a", "b"),
    ] {
        assert_ne!(shape(code), shape(&code.replace(old, new)), "{new}");
    }
}

#[test]
fn a_handler_without_a_name_is_a_function() {
    let code = "router.get('/:id', auth, (req, res) => { send(1); });\napp.use(function (req) { send(2); });\n\
        exports.list = wrapped(async () => { send(3); });\nconst Row = memo((props) => 4);\n\
        export const Cell = forwardRef(function (props) { return 5; });\nexport default () => 6;\n\
        const sum = [1].reduce((a, b) => a + b);\n";
    for path in ["routes.js", "routes.ts"] {
        let source = Source::parse(path, code.as_bytes()).unwrap();
        let functions = source.definitions().iter().filter(|it| !it.is_constant);
        assert_eq!(
            Vec::from_iter(functions.map(|it| it.name.as_str())),
            [
                "router.get /:id",
                "app.use",
                "list",
                "Row",
                "Cell",
                "default"
            ]
        );
    }
}
