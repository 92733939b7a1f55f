pub(super) const SHARED: &str = r#"
(preproc_function_def name: (_) @name) @function
(struct_specifier name: (type_identifier) @name body: (_)) @container
(preproc_def name: (_) @name value: (_)) @constant
(enumerator name: (_) @name value: (_)) @constant
(declaration declarator: (init_declarator declarator: [
  (identifier) @name
  (pointer_declarator declarator: (identifier) @name)
  (array_declarator declarator: (identifier) @name)
])) @constant
(comment) @ignored

(preproc_include path: (_) @path) @import @ignored
[(for_statement !condition) (case_statement)] @fork

(identifier) @variable
(type_identifier) @type
(parameter_declaration declarator: (identifier) @binding)
(declaration declarator: (identifier) @binding)
(init_declarator declarator: (identifier) @binding)
(pointer_declarator declarator: (identifier) @binding)
(array_declarator declarator: (identifier) @binding)
(function_declarator declarator: (identifier) @binding)

(field_expression argument: (_) @object field: (field_identifier) @name) @member
(call_expression function: [
  (identifier) @name
  (field_expression argument: (_) @object field: (field_identifier) @name)
] arguments: (_) @items) @call

[(binary_expression) (update_expression) (assignment_expression)] @operation @items
[(conditional_expression) (cast_expression) (pointer_expression) (comma_expression)] @compound
(unary_expression operator: "!" argument: (_) @value) @negation
(do_statement condition: (parenthesized_expression (_) @condition))
(for_statement condition: (_) @condition)
(conditional_expression condition: (_) @condition)

(number_literal) @number
((preproc_arg) @number (#match? @number "^[0-9]+$"))
(string_literal . (string_content) @value .) @string
[(true) (false) "break" "continue"] @keyword
"#;

pub(super) const C: &str = r#"
(function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))
  (pointer_declarator declarator: (pointer_declarator declarator:
    (function_declarator declarator: (identifier) @name)))
] body: (_) @body) @function

(if_statement condition: (parenthesized_expression (_) @condition))
(while_statement condition: (parenthesized_expression (_) @condition))
(subscript_expression argument: (_) @object index: (_) @value) @index
"#;

/// The name in a function's declarator, with the class before its `::`.
macro_rules! declarator {
    () => {
        "(function_declarator declarator: [
          (identifier) @name
          (field_identifier) @name
          (operator_name) @name
          (destructor_name) @name
          (qualified_identifier
            scope: [(namespace_identifier) @object (template_type name: (_) @object)]
            name: [(identifier) (operator_name) (destructor_name)] @name)
          (qualified_identifier name: (qualified_identifier
            scope: (namespace_identifier) @object
            name: [(identifier) (operator_name) (destructor_name)] @name))
        ])"
    };
}

pub(super) const CPP: &str = concat!(
    "((function_definition declarator: ",
    declarator!(),
    r#" body: (_) @body) @function (#not-match? @name "^[A-Z_]*(TEST|SCENARIO)[A-Z_]*$"))"#,
    "(function_definition declarator: (_ ",
    declarator!(),
    ") body: (_) @body) @function",
    "(function_definition declarator: (pointer_declarator declarator: (pointer_declarator declarator: ",
    declarator!(),
    ")) body: (_) @body) @function",
    r#"
((function_definition declarator: (function_declarator declarator: (identifier) @_macro parameters: [
  (parameter_list . (parameter_declaration) @name .)
  (parameter_list . (parameter_declaration) @object . (parameter_declaration) @name)
]) body: (_) @body) @function (#match? @_macro "^[A-Z_]*(TEST|SCENARIO)[A-Z_]*$"))

(class_specifier name: (type_identifier) @name body: (_)) @container
(field_declaration declarator: (field_identifier) @name default_value: (_)) @constant
[(for_range_loop) (catch_clause)] @fork

(reference_declarator (identifier) @binding)
(optional_parameter_declaration declarator: (identifier) @binding)
(for_range_loop declarator: (identifier) @binding)
(structured_binding_declarator (identifier) @binding)

(call_expression function: [
  (template_function name: (_) @name)
  (qualified_identifier name: [
    (identifier) @name
    (template_function name: (_) @name)
    (qualified_identifier name: (identifier) @name)
  ])
] arguments: (_) @items) @call

(lambda_expression) @compound
(if_statement condition: (condition_clause value: (expression) @condition))
(while_statement condition: (condition_clause value: (expression) @condition))
(subscript_expression argument: (_) @object indices: (subscript_argument_list (_) @value)) @index
(call_expression function: (field_expression field: (_) @_callee) (#any-of? @_callee "substr" "at")
  arguments: (argument_list (_) @bound))
"#
);
