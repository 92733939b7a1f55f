pub(crate) const RISK_SITES: &str = r#"
([
  (class_declaration (modifiers) @_seen)
  (interface_declaration (modifiers) @_seen)
  (enum_declaration (modifiers) @_seen)
  (record_declaration (modifiers) @_seen)
  (method_declaration (modifiers) @_seen)
  (constructor_declaration (modifiers) @_seen)
  (field_declaration (modifiers) @_seen)
] @public (#match? @_seen "\\b(public|protected)\\b"))
((interface_body [(method_declaration) (constant_declaration)] @public) (#not-match? @public "^private\\b"))
(enum_constant name: (_) @whole)
[(block) (constructor_body)] @hidden
([(class_declaration) (interface_declaration) (enum_declaration)] @hidden
  (#match? @hidden "^((private|static|final|abstract)\\s+)*(class|interface|enum)\\b"))

((class_declaration (modifiers) @_marks body: (class_body (field_declaration) @shape))
  (#match? @_marks "@(Entity|Table|Document|Embeddable|Json\\w+|XmlRootElement)\\b"))
((class_declaration interfaces: (_) @_marks body: (class_body (field_declaration) @shape))
  (#match? @_marks "\\b(Serializable|Externalizable)\\b"))
([(annotation name: (_) @_name) (marker_annotation name: (_) @_name)] @shape
  (#match? @_name "^(Entity|Table|Column|Id|JoinColumn|Json\\w+|SerializedName|Cacheable|CachePut|CacheEvict)$"))
((field_declaration (modifiers) @_marks) @shape (#match? @_marks "@(Column|Json\\w+|SerializedName)\\b"))
((method_declaration name: (_) @_name) @shape
  (#match? @_name "^((write|read)(Object|External)|(to|from)(Json|JSON)|(de)?serialize)$"))
(string_literal) @string

["synchronized" "volatile"] @concurrent
([(identifier) (type_identifier)] @concurrent
  (#match? @concurrent "^(Thread|ThreadLocal|Executors?|\\w*ExecutorService|\\w*PoolExecutor|ForkJoinPool|CompletableFuture|Semaphore|CountDownLatch|Reentrant\\w+|Lock|Atomic[A-Z]\\w*|Concurrent\\w*(Map|Queue|Deque|Set)|\\w*BlockingQueue|parallelStream|notifyAll|lock|unlock|tryLock|executor)$"))
"#;
