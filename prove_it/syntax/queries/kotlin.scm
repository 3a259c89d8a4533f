(function_declaration name: (_) @name (function_body) @body) @function
(class_declaration name: (_) @name (class_body) @body) @class
(call_expression (call_expression . (_) @callee (value_arguments . (_) @name)) (annotated_lambda) @body) @block
(annotation) @mark
[(import) (package_header)] @import
; Details
[(line_comment) (block_comment)] @ignored
[(string_literal) (multiline_string_literal) (character_literal)] @string
(call_expression) @call
(navigation_expression) @member
(infix_expression . (_) . (identifier) @_name (#match? @_name "^should")) @assert
(binary_expression . (binary_expression . (identifier) @_name) (lambda_literal) (#match? @_name "^(assert|should)")) @assert
(throw_expression) @raise
(return_expression) @exit
(if_expression condition: (_) @condition)
(when_entry condition: (_) @condition)
(catch_block) @handler
[(property_declaration) (assignment)] @assignment
(collection_literal) @list
[(function_declaration) (lambda_literal)] @closure
