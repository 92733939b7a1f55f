use crate::{Kind, SUPPRESSION, Source, first_syntax_error, functions, is_test_path};

fn names(path: &str, code: &str) -> Vec<String> {
    assert_eq!(first_syntax_error(path, code.as_bytes()), None, "{code}");
    let found = functions(path, code.as_bytes());
    found.into_iter().map(|it| it.name).collect()
}

#[test]
fn functions_are_found_behind_pointers_scopes_and_export_macros() {
    let c = "int proto(int);\nstatic char **split(char *s) { return 0; }\n\
             SHOP_PUBLIC(char *) label(int new) { return 0; }\nSHOP_API int fee(void) { return 1; }\n";
    assert_eq!(names("a.c", c), ["split", "label", "fee"]);
    let guarded = |part| format!("#ifdef __cplusplus\n{part}\n#endif\n");
    let header = guarded("extern \"C\"\n{") + "int f(void) { return 1; }\n" + &guarded("} /* C */");
    assert_eq!(names("a.h", &header), ["f"]);
    let cpp = "namespace shop {\nclass SHOP_EXPORT Cart {\n  Cart() {}\n  int &at(int i) { return x; }\n  \
               bool operator==(const Cart &o) const { return true; }\n};\n}\n\
               int shop::Cart::total() const { return 0; }\nCart::~Cart() {}\n\
               template <class T> T *Box<T>::get() { return 0; }\n";
    let expected = "Cart.Cart Cart.at Cart.operator== Cart.total Cart.~Cart Box.get";
    assert_eq!(names("a.h", cpp).join(" "), expected);
}

#[test]
fn a_test_macro_defines_a_function_with_the_tests_name() {
    let code = r#"
TEST(Cart, Empty) { EXPECT_EQ(total({}), 0); }
TEST_F(Shop, Free) {}
TEST_P(Sizes, Fit) {}
TEST_CASE("adds (all) \"up\"", "[cart]") {
  SECTION("one") { REQUIRE(total(1) == 1); }
}
TEST_CASE_METHOD(Shop, "ships",
                 "[slow]")
{}
SCENARIO("paying") { GIVEN("a cart") { THEN("it pays") {} } }
"#;
    let expected = [
        "Cart.Empty",
        "Shop.Free",
        "Sizes.Fit",
        r#"adds (all) \"up\""#,
        "ships",
        "paying",
    ];
    assert_eq!(names("a.cpp", code), expected);
}

#[test]
fn ways_round_a_check_are_told_from_ordinary_code() {
    let source = Source::parse("a.cpp", b"TEST(A, B) { GTEST_SKIP(); }").unwrap();
    assert!(source.flow().iter().any(|it| it.kind == Kind::Return));
    let masking = source.language().masking;
    for (code, discards) in [
        ("#define NDEBUG", true),
        ("# undef assert", true),
        ("#define EXPECT_EQ(a, b)", true),
        ("std::exit(0);", true),
        ("_Exit(EXIT_SUCCESS);", true),
        ("exit(status);", true),
        ("signal(SIGABRT, leave);", true),
        ("#ifndef NDEBUG", false),
        ("exit(2);", false),
        ("exit(EXIT_FAILURE);", false),
        ("on_exit(done);", false),
        ("signal(SIGINT, stop);", false),
    ] {
        assert_eq!(masking.discard.is_in(code), discards, "{code}");
    }
    assert!(masking.broad_handler.is_in("catch (...)"));
    assert!(!masking.broad_handler.is_in("catch (std::out_of_range &)"));
    assert!(SUPPRESSION.is_match("#pragma GCC diagnostic ignored \"-Wall\""));
    assert!(!SUPPRESSION.is_match("#pragma GCC diagnostic push"));
}

#[test]
fn only_what_can_be_linked_to_is_public() {
    let code = "static int a() { int local = 1; return local; }\nint b(int x) { return x; }\n\
                namespace { int c() { return 0; } }\nint d(int);\nstruct E { int f; };\nstd::mutex g;\n";
    let source = Source::parse("a.cpp", code.as_bytes()).unwrap();
    let sites = source.risk_sites("a.cpp");
    let lines = sites.public.iter().map(|it| source.line_of(it.bytes.start));
    assert_eq!(Vec::from_iter(lines), [2, 4, 5, 6]);
    assert_eq!(source.text(&sites.concurrent[0]), "mutex");
    let c = Source::parse("a.c", b"static int a;\nint b(void);\n").unwrap();
    assert_eq!(c.risk_sites("a.c").public.len(), 1);
}

#[test]
fn each_copy_of_a_body_has_its_own_labels() {
    let switch = super::C.snippets.switch.as_ref().unwrap();
    let body = "{ if (s.fail) goto fail;\ndefault: goto fail_late;\nfail: a::b();\nfail_late:\n}";
    assert_eq!(
        String::from_utf8(switch.relabelled(body.into(), 3)).unwrap(),
        "{ if (s.fail) goto fail_darner3;\ndefault: goto fail_late_darner3;\nfail_darner3: a::b();\nfail_late_darner3:\n}"
    );
}

#[test]
fn tests_have_their_usual_names() {
    for path in ["src/cart_test.cc", "test_cart.c", "CartTest.cpp"] {
        assert!(is_test_path(path), "{path}");
    }
    for path in ["src/HitTest.cpp", "latest.c", "src/test.h"] {
        assert!(!is_test_path(path), "{path}");
    }
}
