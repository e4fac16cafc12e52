; Definitions
(package_header (identifier) @package)
(class_declaration "interface" (type_identifier) @name) @define.interface
(class_declaration (type_identifier) @name (enum_class_body)) @define.enum
(class_declaration (type_identifier) @name) @define.class
(object_declaration (type_identifier) @name) @define.class
(type_alias (type_identifier) @name (_) @type .) @define.type
(function_declaration
  (simple_identifier) @name (function_value_parameters) . [(user_type) (nullable_type)] @type) @define.function
(function_declaration (simple_identifier) @name) @define.function
(secondary_constructor (#set! name "constructor")) @define.method
(property_declaration (variable_declaration (simple_identifier) @name) [(lambda_literal) (anonymous_function)]) @define.function
[(lambda_literal) (anonymous_function) (for_statement) (object_literal) (catch_block)] @scope

; Imports
(import_header (identifier) @import.path (wildcard_import) (#set! name "*"))
(import_header (identifier) @import.path (import_alias (_) @alias)?)

; Variables. An extension's receiver is its `this`.
(function_declaration receiver: (_) @variable @type (#set! name "this"))
(object_literal
  . (delegation_specifier [(user_type) @variable @type (constructor_invocation (user_type) @variable @type)]) (#set! name "this"))
(variable_declaration (simple_identifier) @variable [(user_type) (nullable_type)] @type)
(property_declaration (variable_declaration (simple_identifier) @variable) "=" . (_) @is)
(for_statement (variable_declaration (simple_identifier) @variable) . (_) @is (#set! value "$[]"))
(variable_declaration (simple_identifier) @variable)
(parameter (simple_identifier) @variable (_) @type .)
(class_parameter (simple_identifier) @variable ":" . (_) @type)
(type_parameter (type_identifier) @variable (user_type)? @type)

; References
(class_declaration
  (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)]))
(object_declaration (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)]))
(constructor_invocation (user_type) @call)
(call_expression . (simple_identifier) @call)
(call_expression . (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @call)))
(infix_expression . (_) @receiver . (simple_identifier) @call . (_) .)
(callable_reference (type_identifier)? @receiver (simple_identifier) @call)
(navigation_expression . (_) @receiver (navigation_suffix "::" (simple_identifier) @call))
(annotation (user_type) @call)
(navigation_expression . (simple_identifier) @receiver (navigation_suffix (simple_identifier) @mention))
(user_type . (type_identifier) @mention)
