/// For TypeScript too.
pub(crate) const RISK_SITES: &str = r#"
(export_statement declaration: [(function_declaration) (generator_function_declaration) (class_declaration)] @public)
(export_statement declaration: (_ (variable_declarator) @public))
(export_statement value: [(function_expression) (arrow_function) (class)] @public)
(export_statement value: (identifier) @exported @whole)
(export_statement value: (object (_) @public))
(export_specifier name: (_) @exported) @whole
(export_statement "*" source: (_)) @whole
((assignment_expression left: (member_expression) @_target) @public
  (#match? @_target "^(module\\.)?exports\\b|\\.prototype\\.[^_]"))
((assignment_expression left: (member_expression) @_target right: (object (_) @public))
  (#match? @_target "^(module\\.)?exports\\b"))
((assignment_expression left: (member_expression) @_target right: [
  (identifier) @exported
  (object [(shorthand_property_identifier) @exported (pair value: (identifier) @exported)])
]) (#match? @_target "^(module\\.)?exports\\b"))
(program [(function_declaration) (generator_function_declaration) (class_declaration)] @local)
(program [(lexical_declaration (variable_declarator) @local) (variable_declaration (variable_declarator) @local)])
((class_body (_) @public) (#not-match? @public "^((static|async|get|set|readonly)\\s+)*([#_@]|private\\b)"))
(statement_block) @hidden

((method_definition name: (_) @_name) @shape (#match? @_name "^((to|from)JSON|(de)?seriali[sz]e)$"))
((function_declaration name: (_) @_name) @shape (#match? @_name "^((to|from)JSON|(de)?seriali[sz]e\\w*)$"))
((call_expression function: (_) @_callee arguments: (arguments (object) @shape))
  (#match? @_callee "^(JSON\\.stringify|(z|Joi|yup)\\.object|sequelize\\.define|(pg|mysql|sqlite)Table|res\\.json)$"))
((new_expression constructor: (_) @_callee) @shape (#match? @_callee "^(mongoose\\.)?Schema$"))
((call_expression function: (_) @_callee) @shape (#match? @_callee "\\.schema\\.(create|alter|drop|rename)Table\\w*$"))
[(string) (template_string)] @string

((identifier) @concurrent
  (#match? @concurrent "^(Worker|SharedWorker|SharedArrayBuffer|Atomics|MessageChannel|Mutex|Semaphore|Pool|parentPort|workerData)$"))
([(identifier) (property_identifier)] @concurrent
  (#match? @concurrent "^_?(lock|mutex|semaphore|pool|runExclusive|(worker|thread|connection)Pool)$|[a-z](Lock|Mutex|Semaphore)$"))
((member_expression) @concurrent (#match? @concurrent "^(Promise\\.(all|allSettled|race|any)|navigator\\.locks|cluster\\.fork)$"))
((assignment_expression left: (member_expression object: (_) @_holder)) @concurrent
  (#any-of? @_holder "globalThis" "global"))
"#;

pub(crate) const TYPED_RISK_SITES: &str = r#"
(export_statement declaration: [(interface_declaration) (type_alias_declaration) (enum_declaration) (function_signature)] @whole)
(export_statement declaration: (abstract_class_declaration) @public)
(program (abstract_class_declaration) @local)

((public_field_definition) @shape (#match? @shape "^@(Column|Primary\\w*Column|Prop|Field|Expose|JsonProperty)\\b"))
((decorator) @shape (#match? @shape "^@(Entity|Table|Schema)\\b"))
"#;
