; Definitions
(function_declaration name: (_) @name) @define.function
(generator_function_declaration name: (_) @name) @define.function
(method_definition name: (_) @name) @define.method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @define.function
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @define.method

; Variables
(variable_declarator name: (identifier) @variable value: (_)? @is)
(field_definition property: (_) @variable value: (_)? @is)
(formal_parameters [(identifier) @variable (assignment_pattern left: (identifier) @variable)])
(shorthand_property_identifier_pattern) @variable

; References
(class_heritage [(identifier) (member_expression)] @base)
