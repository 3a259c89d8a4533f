(function_definition name: (_) @name body: (_) @body) @function
; Details
(comment) @ignored
[(string) (raw_string) (heredoc_body)] @string
(command argument: (word) @string (#not-match? @string "^-"))
(binary_expression right: (word) @string)
(case_item value: (word) @string)
(command) @call
(test_command) @assert
(if_statement condition: [(command) (test_command) (list) (pipeline) (negated_command)] @condition)
(list . [(command) (test_command) (list) (pipeline) (negated_command)] @condition)
(case_item value: (_) @condition)
(variable_assignment) @assignment
(function_definition) @closure
