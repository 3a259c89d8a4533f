(method_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
(attribute_list) @mark
(using_directive) @import
; Details
(comment) @ignored
[(string_literal) (verbatim_string_literal) (raw_string_literal) (character_literal)] @string
[(invocation_expression) (object_creation_expression)] @call
(member_access_expression) @member
[(throw_statement) (throw_expression)] @raise
[(return_statement) (continue_statement)] @exit
(if_statement condition: (_) @condition)
(conditional_expression condition: (_) @condition)
(switch_expression_arm . (_) @condition)
(catch_clause) @handler
[(variable_declarator) (assignment_expression)] @assignment
[(initializer_expression) (collection_expression)] @list
[(method_declaration) (lambda_expression)] @closure
