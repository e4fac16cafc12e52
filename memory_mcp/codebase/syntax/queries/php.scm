; Definitions
(namespace_definition name: (_) @package)
(class_declaration name: (_) @name) @define.class
(interface_declaration name: (_) @name) @define.interface
(trait_declaration name: (_) @name) @define.trait
(enum_declaration name: (_) @name) @define.enum
(method_declaration name: (_) @name return_type: (_)? @type) @define.method
(function_definition name: (_) @name return_type: (_)? @type) @define.function
[(anonymous_function) (arrow_function) (anonymous_class)] @scope

; Imports
(namespace_use_declaration) @import.path
(require_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import) (parenthesized_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])])
(require_once_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import) (parenthesized_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])])
(include_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])
(include_once_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])

; Variables
(assignment_expression left: (variable_name) @variable right: (_) @is)
(assignment_expression left: (member_access_expression object: (variable_name) @receiver name: (name) @variable) right: (_) @is)
(property_declaration type: (_) @type (property_element name: (variable_name (name) @variable)))
(property_promotion_parameter type: (_) @type name: (variable_name (name) @variable) (#set! receiver "$this"))
(property_promotion_parameter type: (_)? @type name: (variable_name) @variable)
(simple_parameter type: (_)? @type name: (_) @variable)
(enum_case name: (_) @variable (#set! value "new self"))
(catch_clause type: (_) @type name: (_) @variable)
(foreach_statement . (_) [(variable_name) @variable (pair (variable_name) @variable)])

; References
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
(function_call_expression function: [(name) (qualified_name)] @call)
(member_call_expression object: (_) @receiver name: (name) @call)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @call)
(scoped_call_expression scope: (_) @receiver name: (name) @call)
(object_creation_expression [(name) (qualified_name)] @call)
(attribute [(name) (qualified_name)] @call)
(array_creation_expression
  . (array_element_initializer (variable_name) @receiver) . (array_element_initializer (string (string_content) @value)) .)
(named_type (_) @mention)
(class_constant_access_expression . [(name) (qualified_name)] @mention)
(binary_expression operator: "instanceof" right: [(name) (qualified_name)] @mention)
