; Definitions
(function_declaration name: (method_index_expression) @name) @define.method
(function_declaration name: (_) @name) @define.function
(assignment_statement
  (variable_list . [(identifier) (dot_index_expression)] @name .)
  (expression_list . (function_definition) .)) @define.function
(assignment_statement (expression_list (table_constructor (field name: (identifier) @name value: (function_definition)) @define.function)))
(return_statement (expression_list (table_constructor (field name: (identifier) @name value: (function_definition)) @define.function)))
(assignment_statement (variable_list . [(identifier) (dot_index_expression)] @owner .) (expression_list . (table_constructor) @members .))
(function_definition) @scope

; Imports
(assignment_statement
  (variable_list . (identifier) @alias .)
  (expression_list . [
    (function_call name: (identifier) @_f arguments: (arguments (string content: (_) @import)))
    (dot_index_expression table: (function_call name: (identifier) @_f arguments: (arguments (string content: (_) @import))) field: (_) @name)])
  (#eq? @_f "require"))
(function_call name: (identifier) @_f arguments: (arguments (string content: (_) @import)) (#eq? @_f "require"))

; Variables. What the file returns is what its importers get.
(chunk (return_statement (expression_list . [(identifier) @variable @is (function_call arguments: (arguments . (identifier) @variable @is))])) (#set! name "default"))
(variable_declaration (assignment_statement (variable_list . (identifier) @variable) (expression_list . (_) @is)))
(variable_declaration (variable_list (identifier) @variable))
(variable_declaration (assignment_statement (variable_list (identifier) @variable)))
(for_generic_clause (variable_list (identifier) @variable))
(parameters (identifier) @variable)

; References
(function_call name: [
  (identifier) @call
  (dot_index_expression table: (_) @receiver field: (_) @call)
  (method_index_expression table: (_) @receiver method: (_) @call)])
(arguments [(identifier) @value (dot_index_expression table: (_) @receiver field: (_) @value)])
(variable_declaration
  (assignment_statement (expression_list (dot_index_expression table: (_) @receiver field: (_) @mention))))
(field value: [(identifier) @value (dot_index_expression table: (_) @receiver field: (_) @value)])
