; Definitions
(function_definition name: (identifier) @name return_type: (_)? @type) @define.function
(class_definition name: (identifier) @name) @define.class
(assignment left: (identifier) @name right: (lambda)) @define.function
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)]) (type) @type) @define.type
(decorated_definition definition: (_) @wrapped) @prefix
(lambda) @scope

; Imports
(import_statement name: (dotted_name) @import)
(import_statement name: (aliased_import name: (_) @import alias: (_) @alias))
(import_from_statement module_name: (_) @import name: (dotted_name) @name)
(import_from_statement module_name: (_) @import name: (aliased_import name: (_) @name alias: (_) @alias))
(import_from_statement module_name: (_) @import (wildcard_import) @name)

; Variables
(assignment left: (identifier) @variable type: (_)? @type right: (_)? @is)
(assignment left: (attribute object: (identifier) @receiver attribute: (_) @variable) type: (_)? @type right: (_)? @is)
(return_statement "return" @variable [(call) (identifier) (attribute)] @is (#set! name "return"))
(named_expression name: (_) @variable value: (_) @is)
(as_pattern . (_) @is alias: (as_pattern_target (identifier) @variable) (#set! value "with $"))
(for_statement left: (identifier) @variable right: (_) @is (#set! value "$[]"))
(for_in_clause left: (identifier) @variable)
(pattern_list (identifier) @variable)
(tuple_pattern (identifier) @variable)
(parameters (identifier) @variable)
(lambda_parameters (identifier) @variable)
(default_parameter name: (identifier) @variable)
(typed_parameter . (identifier) @variable type: (_) @type)
(typed_default_parameter name: (identifier) @variable type: (_) @type)

; References
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(call function: [(identifier) @call (attribute object: (_) @receiver attribute: (_) @call)])
(decorator [(identifier) (attribute)] @call)
(argument_list (identifier) @value)
(keyword_argument value: (identifier) @value)
(assignment right: (identifier) @value)
(pair value: (identifier) @value)
(list (identifier) @value)
(tuple (identifier) @value)
(default_parameter value: (identifier) @value)
(return_statement (identifier) @value)
(raise_statement . (identifier) @call)
(attribute object: (_) @receiver attribute: (_) @value)
(type (identifier) @mention)
(except_clause (identifier) @mention)
