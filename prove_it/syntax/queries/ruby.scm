(method name: (_) @name body: (_)? @body) @function
(singleton_method name: (_) @name body: (_)? @body) @function
(class name: (_) @name body: (_) @body) @class
(call method: (_) @callee arguments: (argument_list . (_) @name) block: (_) @body) @block
(call method: (_) @callee !arguments block: (_) @body @name (#match? @callee "^x?(it|specify)$")) @block
(call method: (_) @_name (#match? @_name "^require")) @import
; Details
(comment) @ignored
[(string) (regex) (heredoc_body) (simple_symbol)] @string
(call) @call
((identifier) @call (#match? @call "^(skip|pending|flunk|omit|raise)$"))
[(return) (next)] @exit
(if condition: (_) @condition)
(elsif condition: (_) @condition)
(unless condition: (_) @condition)
(if_modifier condition: (_) @condition)
(unless_modifier condition: (_) @condition)
(conditional condition: (_) @condition)
(when pattern: (_) @condition)
[(rescue) (rescue_modifier)] @handler
(assignment) @assignment
(array) @list
(pair) @pair
[(method) (singleton_method) (lambda)] @closure
