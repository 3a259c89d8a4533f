(function_item name: (_) @name body: (_) @body) @function
(macro_definition name: (_) @name . (_) @body) @function
(mod_item name: (_) @name body: (_) @body) @class
(macro_invocation macro: (_) @callee (token_tree . (identifier) @name) @body (#match? @callee "test$")) @block
(attribute_item) @mark
(source_file (inner_attribute_item) @file.mark)
(use_declaration) @import
; Details
[(line_comment) (block_comment) (use_declaration)] @ignored
(call_expression function: (field_expression field: (_) @_name) arguments: (_) @ignored (#eq? @_name "expect"))
[(string_literal) (raw_string_literal) (char_literal)] @string
[(call_expression) (macro_invocation)] @call
(field_expression) @member
[(return_expression) (continue_expression)] @exit
(if_expression condition: (_) @condition)
(match_arm pattern: (_) @condition)
[(let_declaration value: (_)) (assignment_expression)] @assignment
(array_expression) @list
[(function_item) (closure_expression)] @closure
