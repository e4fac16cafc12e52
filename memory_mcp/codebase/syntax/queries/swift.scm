; Definitions
(class_declaration declaration_kind: "struct" name: (_) @name) @define.struct
(class_declaration declaration_kind: "enum" name: (_) @name) @define.enum
(class_declaration declaration_kind: ["class" "actor"] name: (_) @name) @define.class
(class_declaration declaration_kind: "extension" name: (_) @owner) @members
(protocol_declaration name: (_) @name) @define.interface
(typealias_declaration "typealias" . (_) @name "=" . (_) @type) @define.type
(function_declaration "func" . _ @name "->" . (_) @type) @define.function
(function_declaration "func" . _ @name) @define.function
(protocol_function_declaration "func" . _ @name) @define.method
(init_declaration (#set! name "init")) @define.method
(deinit_declaration (#set! name "deinit")) @define.method
(subscript_declaration (#set! name "subscript")) @define.method
(property_declaration name: (pattern (simple_identifier) @name) (type_annotation (_) @type) computed_value: (_)) @define.property
(property_declaration name: (pattern (simple_identifier) @name) value: (lambda_literal)) @define.function
[(lambda_literal) (for_statement)] @scope

; Variables
(property_declaration name: (pattern (simple_identifier) @variable) (type_annotation (_) @type)? value: (_)? @is)
(protocol_property_declaration name: (pattern (simple_identifier) @variable) (type_annotation (_) @type))
(parameter (simple_identifier) @variable . ":" (_) @type .)
(lambda_parameter . (simple_identifier) @variable)
(for_statement item: (pattern (simple_identifier) @variable) collection: (_) @is (#set! value "$[]"))
(guard_statement bound_identifier: (_) @variable . "=" . (_) @is)
(if_statement bound_identifier: (_) @variable . "=" . (_) @is)
(pattern bound_identifier: (_) @variable)
(type_parameter . (type_identifier) @variable (user_type)? @type)

; References
(inheritance_specifier inherits_from: (_) @base)
(call_expression . (simple_identifier) @call)
(call_expression . (navigation_expression target: (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @call)))
(call_expression . (prefix_expression operation: "." target: (simple_identifier) @call) (#set! receiver "?"))
(constructor_expression constructed_type: (user_type) @call)
(value_argument value: (simple_identifier) @value)
(navigation_expression target: (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @value))
(user_type . (type_identifier) @mention)
