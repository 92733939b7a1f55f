pub(crate) const RISK_SITES: &str = r#"
([(function_definition name: (_) @_name) (class_definition name: (_) @_name)] @public
  (#not-match? @_name "^_($|[^_]|.*[^_]$)"))
((decorated_definition (decorator) @whole definition: (_ name: (_) @_name))
  (#match? @whole "property|\\.setter|staticmethod|classmethod|dataclass|\\.(route|get|post|put|patch|delete)\\(")
  (#not-match? @_name "^_($|[^_]|.*[^_]$)"))
((assignment left: (identifier) @_name) @public (#not-match? @_name "^_"))
((assignment left: (identifier) @_name) @whole (#eq? @_name "__all__"))
(function_definition body: (_) @hidden)
((class_definition name: (_) @_name) @hidden (#match? @_name "^_"))
((if_statement condition: (_) @_test) @hidden (#match? @_test "__main__"))

((class_definition superclasses: (_) @_bases body: (block (expression_statement (assignment)) @shape))
  (#match? @_bases "(Model|\\bBase|Schema|Serializer|TypedDict|Document|\\bStruct)\\s*[,)\\[]"))
((function_definition name: (_) @_name) @shape
  (#match? @_name "^_?((to|from|as)_?(dict|json|bytes|yaml|row)|(de)?seriali[sz]e\\w*)$|^__([gs]etstate|reduce)"))
((call function: (_) @_callee arguments: (argument_list (dictionary) @shape))
  (#match? @_callee "(\\bdumps?|jsonify|JsonResponse|JSONResponse)$"))
((call function: (_) @_callee) @shape
  (#match? @_callee "^((sa|db|sqlalchemy)\\.)?(Column|mapped_column)$|^op\\.|^migrations\\.|^struct\\.(un)?pack"))
(string) @string

((identifier) @concurrent
  (#match? @concurrent "^(threading|multiprocessing|Thread|R?Lock|(Bounded)?Semaphore|Barrier|(Thread|Connection)?Pool|\\w+PoolExecutor|acquire|create_task|run_in_executor|to_thread)$|(?i:(^|_)(lock|mutex|semaphore|executor)|^_?((thread|worker|process|connection|conn|db)_)?pool)$"))
((attribute) @concurrent (#match? @concurrent "^asyncio\\.(gather|wait|Event|Queue|Condition|TaskGroup)$"))
(global_statement) @concurrent
"#;
