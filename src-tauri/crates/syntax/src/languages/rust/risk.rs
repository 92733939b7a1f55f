pub(crate) const RISK_SITES: &str = r##"
([
  (function_item (visibility_modifier) @_seen)
  (struct_item (visibility_modifier) @_seen body: (field_declaration_list))
  (trait_item (visibility_modifier) @_seen)
  (mod_item (visibility_modifier) @_seen)
  (const_item (visibility_modifier) @_seen)
  (static_item (visibility_modifier) @_seen)
  (field_declaration (visibility_modifier) @_seen)
] @public (#eq? @_seen "pub"))
([
  (struct_item (visibility_modifier) @_seen body: (ordered_field_declaration_list))
  (struct_item (visibility_modifier) @_seen !body)
  (enum_item (visibility_modifier) @_seen)
  (type_item (visibility_modifier) @_seen)
  (use_declaration (visibility_modifier) @_seen)
] @whole (#eq? @_seen "pub"))
((trait_item (visibility_modifier) @_seen
  body: (declaration_list [(function_signature_item) (function_item) (associated_type)] @public))
  (#eq? @_seen "pub"))
(impl_item trait: (_)) @public
(block) @hidden

((attribute_item) @shaping
  (#match? @shaping "\\b(Serialize|Deserialize|Encode|Decode|FromRow|Queryable|Insertable|Message)\\b|^#\\[serde\\b"))
((impl_item trait: (_) @_trait) @shape (#match? @_trait "\\b(Serialize|Deserialize)\\b"))
((macro_invocation macro: (_) @_name) @shape (#match? @_name "\\b(json|table)$"))
[(string_literal) (raw_string_literal)] @string

([(identifier) (type_identifier)] @concurrent
  (#match? @concurrent "^(Mutex|RwLock|Condvar|Semaphore|Barrier|Atomic[A-Z]\\w*|Arc|JoinHandle|ThreadPool|mpsc|rayon|thread_local|spawn_blocking)$|(^|_)(mutex|semaphore)$"))
((scoped_identifier) @concurrent
  (#match? @concurrent "\\b(thread|tokio|task)::(spawn|scope|Builder)$|\\bOrdering::(Relaxed|Acquire|Release|AcqRel|SeqCst)$"))
((call_expression function: (field_expression field: (_) @concurrent))
  (#match? @concurrent "^(lock|try_lock|par_iter|par_iter_mut|notify_one|notify_all|recv|try_recv|fetch_add|fetch_sub|compare_exchange)$"))
(static_item (mutable_specifier)) @concurrent
((impl_item trait: (_) @_trait) @concurrent (#any-of? @_trait "Send" "Sync"))
"##;
