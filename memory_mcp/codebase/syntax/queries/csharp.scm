; Definitions
(namespace_declaration name: (_) @package)
(file_scoped_namespace_declaration name: (_) @package)
(class_declaration name: (_) @name) @define.class
(record_declaration name: (_) @name) @define.class
(struct_declaration name: (_) @name) @define.struct
(interface_declaration name: (_) @name) @define.interface
(enum_declaration name: (_) @name) @define.enum
(delegate_declaration name: (_) @name) @define.type
(method_declaration returns: (_) @type name: (_) @name) @define.method
(constructor_declaration name: (_) @name) @define.method
(destructor_declaration (#set! name "Finalize")) @define.method
(operator_declaration operator: _ @name) @define.method
(conversion_operator_declaration (#set! name "operator")) @define.method
(indexer_declaration type: (_) @type (#set! name "this[]")) @define.property
(property_declaration type: (_) @type name: (_) @name value: (arrow_expression_clause)) @define.property
(property_declaration type: (_) @type name: (_) @name accessors: (accessor_list (accessor_declaration body: (_)))) @define.property
(local_function_statement type: (_) @type name: (_) @name) @define.function
[(lambda_expression) (anonymous_method_expression) (foreach_statement)] @scope

; Imports
(using_directive name: (_) @alias [(identifier) (qualified_name) (generic_name)] @import.path .)
(using_directive "global" !name [(identifier) (qualified_name)] @export.path (#set! name "*"))
(using_directive !name [(identifier) (qualified_name)] @import.path (#set! name "*"))

; Variables
(variable_declaration type: (implicit_type) (variable_declarator name: (_) @variable (_) @is .))
(variable_declaration type: (_) @type (variable_declarator name: (_) @variable))
(property_declaration type: (_) @type name: (_) @variable)
(parameter (modifier) @variable type: (_) @type (#eq? @variable "this") (#set! name "this"))
(parameter type: (_)? @type name: (_) @variable)
(foreach_statement type: (_) @type left: (identifier) @variable right: (_) @is (#set! value "$[]"))
(declaration_pattern type: (_) @type name: (_) @variable)
(declaration_expression type: (_) @type name: (_) @variable)
(catch_declaration type: (_) @type name: (_) @variable)
(invocation_expression
  function: (member_access_expression expression: (_) @is name: (_) @_method)
  arguments: (argument_list . (argument (lambda_expression parameters: (implicit_parameter) @variable)))
  (#any-of? @_method "All" "Any" "First" "FirstOrDefault" "ForEach" "OrderBy" "Select" "SelectMany" "Where")
  (#set! value "$[]"))
(implicit_parameter) @variable
(type_parameter name: (_) @variable)

; References
(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)
(invocation_expression function: [
  (identifier) @call
  (generic_name (identifier) @call)
  (member_access_expression expression: _ @receiver name: [(identifier) @call (generic_name (identifier) @call)])])
(conditional_access_expression
  condition: (_) @receiver
  (invocation_expression function: (member_binding_expression name: [(identifier) @call (generic_name (identifier) @call)])))
(invocation_expression
  function: (conditional_access_expression
    condition: (_) @receiver (member_binding_expression name: [(identifier) @call (generic_name (identifier) @call)])))
(object_creation_expression type: [(identifier) (generic_name) (qualified_name)] @call)
(variable_declaration type: [(identifier) (generic_name)] @call (variable_declarator (implicit_object_creation_expression)))
(constructor_initializer "base" @call (#set! receiver "base"))
(attribute name: (_) @call)
(argument (identifier) @value .)
(assignment_expression right: (identifier) @value)
(member_access_expression expression: _ @receiver name: (identifier) @value)
(_ type: (identifier) @mention)
(method_declaration returns: (identifier) @mention)
(type_argument_list (identifier) @mention)
(generic_name (identifier) @mention)
