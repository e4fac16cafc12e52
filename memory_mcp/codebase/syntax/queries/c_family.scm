; What C and C++ share. A prototype is no symbol: the definition is.

; Definitions. A test macro such as `TEST(Suite, Name)` defines `Suite.Name`.
(function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (parameter_declaration . (type_identifier) @owner .) . (parameter_declaration . (type_identifier) @name .) .))
  (#match? @_macro "^[A-Z_]*TEST")) @define.function
(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (function_declarator declarator: (parenthesized_declarator (identifier) @name))
    (_ (function_declarator declarator: (identifier) @name))
    (pointer_declarator (_ (function_declarator declarator: (identifier) @name)))]) @define.function
(preproc_function_def name: (_) @name) @define.macro
(type_definition type: (struct_specifier body: (_)) declarator: (type_identifier) @name) @define.struct
(type_definition type: (union_specifier body: (_)) declarator: (type_identifier) @name) @define.struct
(type_definition type: (enum_specifier body: (_)) declarator: (type_identifier) @name) @define.enum
(type_definition type: (_) @type declarator: [(type_identifier) @name (pointer_declarator declarator: (type_identifier) @name)]) @define.type
(type_definition
  declarator: (function_declarator declarator: [(type_identifier) @name (parenthesized_declarator (pointer_declarator (type_identifier) @name))])) @define.type
(struct_specifier name: (_) @name body: (_) (#set! unless "type_definition")) @define.struct
(union_specifier name: (_) @name body: (_) (#set! unless "type_definition")) @define.struct
(enum_specifier name: (_) @name body: (_) (#set! unless "type_definition")) @define.enum

; Imports
(preproc_include path: (_) @export (#set! name "*"))

; Variables
(declaration
  type: (_) @type
  declarator: [
    (identifier) @variable
    (pointer_declarator (identifier) @variable)
    (init_declarator declarator: [(identifier) @variable (_ (identifier) @variable)] value: (_) @is)])
(parameter_declaration type: (_) @type declarator: [(identifier) @variable (_ (identifier) @variable)])
(function_declarator declarator: (parenthesized_declarator (pointer_declarator [(identifier) (field_identifier)] @variable)))
(field_declaration type: (_) @type declarator: [(field_identifier) @variable (pointer_declarator (field_identifier) @variable)])
(declaration declarator: [(function_declarator) (pointer_declarator (function_declarator))] @scope)
(field_declaration declarator: [(function_declarator) (pointer_declarator (function_declarator))] @scope)

; References
(call_expression function: [(identifier) @call (field_expression argument: (_) @receiver field: (field_identifier) @call)])
(argument_list (identifier) @value)
(initializer_list (identifier) @value)
(initializer_pair value: (identifier) @value)
(assignment_expression right: (identifier) @value)
(init_declarator value: (identifier) @value)
(pointer_expression operator: "&" argument: (identifier) @value)
(type_identifier) @mention
