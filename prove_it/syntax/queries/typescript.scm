; What TypeScript adds to javascript.scm.
; Details
(type_annotation) @ignored
(as_expression . (_) . (_) @ignored)
