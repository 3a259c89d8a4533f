(method_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
[(marker_annotation) (annotation)] @mark
[(import_declaration) (package_declaration)] @import
; Details
[(line_comment) (block_comment)] @ignored
[(string_literal) (character_literal)] @string
[(method_invocation) (object_creation_expression)] @call
(field_access) @member
(assert_statement) @assert
(throw_statement) @raise
[(return_statement) (continue_statement)] @exit
(if_statement condition: (_) @condition)
(ternary_expression condition: (_) @condition)
(switch_label) @condition
(catch_clause) @handler
[(variable_declarator value: (_)) (assignment_expression)] @assignment
[(array_initializer) (element_value_array_initializer)] @list
[(method_declaration) (lambda_expression)] @closure
