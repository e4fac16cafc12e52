; Definitions
(function_declaration name: (_) @name return_type: (_)? @type) @define.function
(generator_function_declaration name: (_) @name) @define.function
(function_signature name: (_) @name return_type: (_)? @type (#set! clause)) @define.function
(method_definition name: (_) @name return_type: (_)? @type) @define.method
(class_body (method_signature name: (_) @name return_type: (_)? @type) @define.method (#set! clause))
(interface_body (method_signature name: (_) @name return_type: (_)? @type) @define.method (#set! clause))
(type_alias_declaration value: (object_type (method_signature name: (_) @name return_type: (_)? @type) @define.method))
(abstract_method_signature name: (_) @name return_type: (_)? @type) @define.method
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function return_type: (_)? @type) (function_expression return_type: (_)? @type) (generator_function)]) @define.function
(public_field_definition name: (_) @name value: [(arrow_function return_type: (_)? @type) (function_expression)]) @define.method
(abstract_class_declaration name: (_) @name) @define.class
(interface_declaration name: (_) @name) @define.interface
(enum_declaration name: (_) @name) @define.enum
(type_alias_declaration name: (_) @name value: (_) @type) @define.type
(internal_module name: (_) @name) @define.module
(ambient_declaration (_) @wrapped) @prefix
[(function_type) (call_signature) (construct_signature)] @scope

; Imports
(import_require_clause (identifier) @alias source: (_) @import)

; Variables
(variable_declarator name: (identifier) @variable type: (_)? @type value: (_)? @is)
(public_field_definition name: (_) @variable type: (_)? @type value: (_)? @is)
(interface_body (property_signature name: (_) @variable type: (_) @type))
(type_alias_declaration value: (object_type (property_signature name: (_) @variable type: (_) @type)))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @variable type: (_) @type (#set! receiver "this"))
(required_parameter pattern: (identifier) @variable type: (_)? @type value: (_)? @is)
(optional_parameter pattern: (identifier) @variable type: (_)? @type)
(type_parameter name: (_) @variable constraint: (constraint (_) @type)?)
(required_parameter
  pattern: (object_pattern (shorthand_property_identifier_pattern) @variable)
  type: (type_annotation (_) @is)
  (#set! value "(_ as $).@"))
(shorthand_property_identifier_pattern) @variable

; References
(extends_clause value: [(identifier) (member_expression)] @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(nested_type_identifier module: (_) @receiver name: (_) @mention)
(type_identifier) @mention
