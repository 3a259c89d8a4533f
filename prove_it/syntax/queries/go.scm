(function_declaration name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name body: (_) @body) @function
(type_spec name: (_) @name type: (_) @body) @class
(call_expression function: (identifier) @callee arguments: (argument_list . (interpreted_string_literal) @name (func_literal body: (_) @body))) @block
((comment) @file.mark (#match? @file.mark "^//(go:build| ?[+]build) "))
[(import_declaration) (package_clause)] @import
; Details
((comment) @ignored (#not-match? @ignored "^// ?(Unordered o|O)utput:"))
((comment) @assert (#match? @assert "^// ?(Unordered o|O)utput:"))
(call_expression function: (selector_expression field: (_) @_name) arguments: (_) @ignored (#match? @_name "^((Error|Fatal)f|Fatal|Logf?)$"))
(call_expression function: (selector_expression operand: (_) @_t field: (_) @_name) arguments: (_) @ignored (#eq? @_t "t") (#eq? @_name "Error"))
[(interpreted_string_literal) (raw_string_literal)] @string
(call_expression) @call
(selector_expression) @member
[(return_statement) (continue_statement)] @exit
(if_statement condition: (_) @condition)
(expression_case value: (_) @condition)
[(short_var_declaration) (assignment_statement) (var_spec value: (_))] @assignment
(composite_literal type: [(slice_type) (array_type) (map_type)] body: (_) @list)
(keyed_element) @pair
[(function_declaration) (method_declaration) (func_literal)] @closure
