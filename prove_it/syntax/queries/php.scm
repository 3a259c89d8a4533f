(method_declaration name: (_) @name body: (_) @body) @function
(function_definition name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
(function_call_expression function: (_) @callee arguments: (arguments . (_) @name (argument [(anonymous_function body: (_) @body) (arrow_function body: (_) @body)]))) @block
(attribute_list) @mark
((comment) @mark (#match? @mark "@(test|group|requires)"))
[(namespace_use_declaration) (namespace_definition !body)] @import
; Details
(comment) @ignored
[(string) (encapsed_string) (heredoc) (nowdoc)] @string
[(function_call_expression) (member_call_expression) (scoped_call_expression) (object_creation_expression)] @call
(member_access_expression) @member
(throw_expression) @raise
[(return_statement) (continue_statement)] @exit
(if_statement condition: (_) @condition)
(else_if_clause condition: (_) @condition)
(conditional_expression condition: (_) @condition)
(case_statement value: (_) @condition)
(catch_clause) @handler
(assignment_expression) @assignment
(array_creation_expression) @list
[(method_declaration) (function_definition) (anonymous_function) (arrow_function)] @closure
