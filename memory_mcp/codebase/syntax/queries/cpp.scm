; Definitions. A namespace does not qualify a name.
(namespace_definition name: (_) @package)
(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: [(field_identifier) (qualified_identifier) (destructor_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (qualified_identifier)] @name))
    (pointer_declarator (_ (function_declarator declarator: [(field_identifier) (qualified_identifier)] @name)))]) @define.method
(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: [(operator_name) (template_function)] @name)
    (_ (function_declarator declarator: (operator_name) @name))]) @define.function
(function_definition declarator: (operator_cast) (#set! name "operator")) @define.method
(field_declaration
  type: (_) @type
  declarator: [(function_declarator declarator: (_) @name) (_ (function_declarator declarator: (_) @name))]
  default_value: (number_literal)) @define.method
(declaration declarator: (init_declarator declarator: (identifier) @name value: (lambda_expression))) @define.function
(class_specifier name: (_) @name body: (_)) @define.class
(alias_declaration name: (_) @name type: (_) @type) @define.type
(template_declaration parameters: (_) (_) @wrapped .) @prefix
[(lambda_expression) (for_range_loop)] @scope

; Variables
(field_declaration type: (_) @type declarator: (reference_declarator (field_identifier) @variable))
(optional_parameter_declaration type: (_) @type declarator: [(identifier) @variable (_ (identifier) @variable)])
(for_range_loop type: (_) @type declarator: [(identifier) @variable (_ (identifier) @variable)] right: (_) @is (#set! value "$[]"))
(type_parameter_declaration (type_identifier) @variable)

; References
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
(call_expression function: [
  (qualified_identifier) @call
  (template_function name: (_) @call)
  (field_expression argument: (_) @receiver field: (template_method name: (_) @call))])
(new_expression type: [(type_identifier) (template_type) (qualified_identifier)] @call)
(compound_literal_expression type: [(type_identifier) (template_type) (qualified_identifier)] @call)
(declaration
  type: [(type_identifier) (template_type) (qualified_identifier)] @call
  declarator: (init_declarator value: [(argument_list) (initializer_list)]))
(pointer_expression operator: "&" argument: (qualified_identifier) @value)
(qualified_identifier scope: (_) @receiver name: [(type_identifier) @mention (template_type name: (_) @mention)])
