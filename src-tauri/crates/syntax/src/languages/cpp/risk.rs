/// What is not `static` can be linked to. All fields count, since they make up a type's layout.
pub(crate) const SHARED: &str = r#"
((function_definition) @public (#not-match? @public "^(inline\\s+)?static\\b"))
((declaration) @public (#not-match? @public "^static\\b"))
[(field_declaration) (preproc_def) (preproc_function_def)] @public
(enumerator) @whole
(type_definition declarator: (_) @whole)
(compound_statement) @hidden

((struct_specifier body: (_)) @shape (#match? @shape "\\b(packed|NLOHMANN_DEFINE_\\w+|MSGPACK_DEFINE\\w*)\\b"))
((function_definition declarator: (_) @_head) @shape
  (#match? @_head "^[^(]*((?i:(de)?seriali[sz]e)|\\b(to|from)_json)\\w*\\s*\\("))
(string_literal) @string

["volatile" "_Atomic" "thread_local"] @concurrent
([(identifier) (type_identifier) (field_identifier)] @concurrent
  (#match? @concurrent "^((pthread|thrd|mtx|cnd|sem|atomic|__atomic|__sync|memory_order)_\\w+|j?thread|async|atomic|(shared_|recursive_|timed_)?mutex|lock_guard|(unique|shared|scoped|try)_lock|condition_variable\\w*|lock|unlock|notify_(one|all))$"))
"#;

pub(crate) const CPP: &str = r#"
(namespace_definition !name) @hidden
(class_specifier name: (_) @whole body: (_))
(alias_declaration) @whole
((class_specifier body: (_)) @shape (#match? @shape "\\b(NLOHMANN_DEFINE_\\w+|MSGPACK_DEFINE\\w*)\\b"))
(raw_string_literal) @string
"#;
