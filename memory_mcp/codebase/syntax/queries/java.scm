; Definitions
(package_declaration [(identifier) (scoped_identifier)] @package)
(class_declaration name: (_) @name) @define.class
(record_declaration name: (_) @name) @define.class
(interface_declaration name: (_) @name) @define.interface
(annotation_type_declaration name: (_) @name) @define.interface
(enum_declaration name: (_) @name) @define.enum
(method_declaration type: (_) @type name: (_) @name) @define.method
(annotation_type_element_declaration type: (_) @type name: (_) @name) @define.method
(constructor_declaration name: (_) @name) @define.method
(compact_constructor_declaration name: (_) @name) @define.method
[(lambda_expression) (enhanced_for_statement) (catch_clause) (object_creation_expression (class_body))] @scope

; Imports
(import_declaration) @import.path

; Variables
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable value: (_)? @is))
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable))
(formal_parameter type: (_) @type name: (_) @variable)
(spread_parameter (variable_declarator name: (_) @variable))
(catch_formal_parameter (catch_type) @type name: (_) @variable)
(resource type: (_) @type name: (_) @variable value: (_) @is)
(enhanced_for_statement type: (_) @type name: (_) @variable value: (_) @is (#set! value "$[]"))
(instanceof_expression right: (_) @type name: (_) @variable)
(object_creation_expression type: (_) @type (class_body) @variable (#set! name "this"))
(enum_constant name: (_) @variable (#set! value "this"))
(method_invocation
  object: (_) @is name: (_) @_method arguments: (argument_list . (lambda_expression parameters: (identifier) @variable))
  (#any-of? @_method "allMatch" "anyMatch" "filter" "flatMap" "forEach" "map" "removeIf") (#set! value "$[]"))
(lambda_expression parameters: [(identifier) @variable (inferred_parameters (identifier) @variable)])
(type_parameter (type_identifier) @variable (type_bound . (_) @type)?)

; References
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(method_invocation object: (_) @receiver name: (_) @call)
(method_invocation !object name: (_) @call)
(object_creation_expression type: (_) @call)
(explicit_constructor_invocation constructor: (super) @call (#set! receiver "super"))
(method_reference . (_) @receiver (identifier) @call .)
(method_reference . (_) @call "new")
(marker_annotation name: (_) @call)
(annotation name: (_) @call)
(field_access object: (identifier) @receiver field: (_) @mention)
(scoped_type_identifier . (_) @receiver (type_identifier) @mention .)
(type_identifier) @mention
