; Definitions
(function_item name: (_) @name return_type: (_)? @type) @define.function
(function_signature_item name: (_) @name return_type: (_)? @type) @define.function
(let_declaration pattern: (identifier) @name value: (closure_expression)) @define.function
(struct_item name: (_) @name) @define.struct
(union_item name: (_) @name) @define.struct
(enum_item name: (_) @name) @define.enum
(trait_item name: (_) @name) @define.trait
(type_item name: (_) @name type: (_) @type) @define.type
(mod_item name: (_) @name body: (_)) @define.module
(macro_definition name: (_) @name) @define.macro
(impl_item type: [(type_identifier) (generic_type) (scoped_type_identifier) (reference_type) (primitive_type) (dynamic_type)] @owner) @members
(impl_item trait: (_) @owner) @members
(attribute_item) @prefix
[(closure_expression) (match_arm)] @scope

; Imports. In an inline module, `super` is the file itself.
((attribute_item (attribute (identifier) @_path value: (_) @import)) . (mod_item name: (_) @alias !body) (#eq? @_path "path"))
(mod_item name: (_) @import.path !body)
(mod_item body: (declaration_list (use_declaration argument: (_) @import.path)) (#set! drop "super"))
(use_declaration argument: (_) @import.path)
(extern_crate_declaration name: (_) @import.path alias: (_)? @alias)

; Variables
(let_declaration pattern: (identifier) @variable type: (_)? @type value: (_)? @is)
(let_declaration pattern: (tuple_struct_pattern type: (_) . (identifier) @variable .) value: (_) @is)
(let_condition pattern: (tuple_struct_pattern type: (_) . (identifier) @variable .) value: (_) @is)
(parameter pattern: (identifier) @variable type: (_) @type)
(field_declaration name: (_) @variable type: (_) @type)
(const_item name: (_) @variable type: (_) @type)
(static_item name: (_) @variable type: (_) @type)
(for_expression pattern: (identifier) @variable value: (_) @is (#set! value "$[]"))
(type_parameter name: (_) @variable bounds: (trait_bounds . (_) @type)?)
(call_expression
  function: (field_expression value: (_) @is field: (_) @_method)
  arguments: (arguments . (closure_expression parameters: (closure_parameters . (identifier) @variable .)))
  (#any-of? @_method "all" "any" "filter" "filter_map" "find" "for_each" "map" "retain") (#set! value "$[]"))
(closure_parameters (identifier) @variable)
(tuple_pattern (identifier) @variable)
(tuple_struct_pattern type: (_) (identifier) @variable)
(shorthand_field_identifier) @variable
(field_pattern pattern: (identifier) @variable)
(mut_pattern (identifier) @variable)
(ref_pattern (identifier) @variable)
(reference_pattern (identifier) @variable)
(slice_pattern (identifier) @variable)
(match_pattern . (identifier) @variable (#match? @variable "^[a-z]"))

; References. The arguments of a macro are only tokens.
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (generic_type) (scoped_type_identifier)] @base))
(call_expression function: [
  (identifier) @call
  (scoped_identifier path: (_) @receiver name: (_) @call)
  (field_expression value: (_) @receiver field: (field_identifier) @call)])
(generic_function function: [
  (identifier) @call
  (scoped_identifier path: (_) @receiver name: (_) @call)
  (field_expression value: (_) @receiver field: (field_identifier) @call)])
(struct_expression name: (_) @call)
(macro_invocation macro: (_) @call)
(token_tree (identifier) @call . (token_tree . "(") (#set! chain))
(arguments [(identifier) @value (scoped_identifier path: (_) @receiver name: (_) @value)])
(field_initializer value: (identifier) @value)
(scoped_type_identifier path: (_) @receiver name: (_) @mention)
(type_identifier) @mention
