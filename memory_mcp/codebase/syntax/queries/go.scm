; Definitions
(package_clause (package_identifier) @package)
(function_declaration name: (_) @name result: (_)? @type) @define.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name result: (_)? @type) @define.method
(type_spec type: (interface_type (method_elem name: (_) @name result: (_)? @type) @define.method))
(type_spec name: (_) @name type: (struct_type)) @define.struct
(type_spec name: (_) @name type: (interface_type)) @define.interface
(type_spec name: (_) @name type: (_) @type) @define.type
(type_alias name: (_) @name type: (_) @type) @define.type
(source_file (var_declaration
  (var_spec . name: (_) @name value: (expression_list . (func_literal result: (_)? @type) .)) @define.function))
(short_var_declaration
  left: (expression_list . (identifier) @name .)
  right: (expression_list . (func_literal result: (_)? @type) .)) @define.function
[(func_literal) (function_type) (for_statement) (type_case) (if_statement initializer: (_))] @scope

; Imports
(import_spec name: (_)? @alias path: (_) @import)

; Variables. `#n` picks one of several values.
(parameter_declaration name: (_) @variable type: (_) @type)
(variadic_parameter_declaration name: (_) @variable type: (_) @is (#set! value "[]$"))
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @variable type: (_) @type))))
(var_spec name: (identifier) @variable type: (_) @type)
(var_spec . name: (identifier) @variable value: (_) @is (#set! value "#0 $"))
(const_spec name: (identifier) @variable type: (_)? @type)
(short_var_declaration left: (expression_list . (identifier) @variable) right: (_) @is (#set! value "#0 $"))
(short_var_declaration left: (expression_list . (_) . (identifier) @variable) right: (_) @is (#set! value "#1 $"))
(short_var_declaration left: (expression_list (_) (_) (identifier) @variable))
(range_clause left: (expression_list . (_) . (identifier) @variable) right: (_) @is (#set! value "$[]"))
(range_clause left: (expression_list . (identifier) @variable))
(type_switch_statement alias: (expression_list (identifier) @variable))
(type_parameter_declaration name: (_) @variable type: (_) @type)

; References. An embedded type counts as a base.
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec type: (interface_type (type_elem . [(type_identifier) (qualified_type)] @base .)))
(call_expression function: [(identifier) @call (selector_expression operand: (_) @receiver field: (_) @call)])
(call_expression function: (index_expression operand: (identifier) @call))
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @call)
(type_conversion_expression type: (generic_type) @call)
(argument_list (identifier) @value)
(literal_value (literal_element (identifier) @value))
(keyed_element value: (literal_element (identifier) @value))
(expression_list (identifier) @value)
(selector_expression operand: (_) @receiver field: (_) @value)
(qualified_type package: (_) @receiver name: (_) @mention)
((type_identifier) @mention
  (#not-any-of? @mention "string" "int" "error" "bool" "byte" "int64" "int32" "uint" "uint8" "uint16" "uint32" "uint64" "uintptr" "any"))
