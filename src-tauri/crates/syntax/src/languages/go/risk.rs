pub(crate) const RISK_SITES: &str = r#"
([
  (function_declaration name: (_) @_name)
  (method_declaration name: (_) @_name)
  (const_spec name: (identifier) @_name)
  (var_spec name: (identifier) @_name)
  (field_declaration name: (field_identifier) @_name)
] @public (#match? @_name "^\\p{Lu}"))
((type_spec name: (_) @whole type: (struct_type)) (#match? @whole "^\\p{Lu}"))
((type_spec name: (_) @_name type: (_) @_type) @whole
  (#match? @_name "^\\p{Lu}") (#not-match? @_type "^struct\\b"))
((type_spec name: (_) @_name) @hidden (#not-match? @_name "^\\p{Lu}"))
(block) @hidden

((struct_type) @shape (#match? @shape "[` ](json|xml|yaml|toml|db|gorm|bson|protobuf|msgpack):\""))
((method_declaration name: (_) @_name) @shape (#match? @_name "^((Unm|M)arshal[A-Z]\\w*|Gob(En|De)code)$"))
[(interpreted_string_literal) (raw_string_literal)] @string

[(go_statement "go" @concurrent) (select_statement "select" @concurrent)]
[(send_statement) (channel_type) (unary_expression operator: "<-")] @concurrent
([(selector_expression) (qualified_type)] @concurrent
  (#match? @concurrent "^(sync|atomic|errgroup|semaphore)\\.\\w+$|^[\\w.]+\\.(R?Lock|R?Unlock|TryLock)$|^([\\w.]+\\.)?wg\\.\\w+$"))
"#;
