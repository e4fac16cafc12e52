; Definitions
(package_clause name: (_) @package)
(package_object name: (_) @package)
(class_definition name: (_) @name) @define.class
(object_definition name: (_) @name) @define.class
(trait_definition name: (_) @name) @define.trait
(enum_definition name: (_) @name) @define.enum
(given_definition name: (_) @name) @define.class
(type_definition name: (_) @name type: (_) @type) @define.type
(function_definition name: (_) @name return_type: (_)? @type) @define.function
(function_declaration name: (_) @name return_type: (_)? @type) @define.function
(val_definition pattern: (identifier) @name value: (lambda_expression)) @define.function
[(lambda_expression) (case_clause) (for_expression) (instance_expression (template_body))] @scope

; Imports
(import_declaration) @import.path

; Variables
(val_definition pattern: (identifier) @variable type: (_)? @type value: (_) @is)
(var_definition pattern: (identifier) @variable type: (_)? @type value: (_) @is)
(val_declaration name: (_) @variable type: (_) @type)
(parameter name: (_) @variable type: (_) @type)
(class_parameter name: (_) @variable type: (_) @type)
(binding name: (_) @variable type: (_)? @type)
(typed_pattern pattern: (identifier) @variable type: (_) @type)
(lambda_expression parameters: (identifier) @variable)
(enumerator . (identifier) @variable)
(case_clause pattern: (identifier) @variable)
(case_class_pattern pattern: (identifier) @variable)
(tuple_pattern (identifier) @variable)
(type_parameters name: (identifier) @variable)

; References
(extends_clause type: [(type_identifier) (generic_type) (stable_type_identifier)] @base)
(call_expression function: [(identifier) @call (field_expression value: (_) @receiver field: (_) @call)])
(generic_function function: [(identifier) @call (field_expression value: (_) @receiver field: (_) @call)])
(infix_expression left: (_) @receiver operator: (identifier) @call)
(instance_expression . [(type_identifier) (generic_type) (stable_type_identifier)] @call)
(field_expression value: (_) @receiver field: (_) @value)
(field_expression value: (identifier) @value)
(arguments (identifier) @value)
(function_definition body: (identifier) @value)
(stable_type_identifier . (_) @receiver (type_identifier) @mention)
(type_identifier) @mention
