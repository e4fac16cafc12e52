; What JavaScript and TypeScript share. Each adds its own file, which comes after this one.

; Definitions
(class_declaration name: (_) @name) @define.class
(variable_declarator name: (identifier) @name value: (class)) @define.class
(assignment_expression right: (class name: (_) @name)) @define.class
(export_statement value: (class) @define.class (#set! name "default"))
(export_statement value: [(arrow_function) (function_expression)] @define.function (#set! name "default"))
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: (_) @_wrapper
    arguments: (arguments . [(arrow_function) (function_expression)]))
  (#match? @_wrapper "(^|\\.)(memo|forwardRef|useCallback|debounce|throttle|memoize|once|cache)$")) @define.function
(assignment_expression
  left: (member_expression object: (member_expression object: (identifier) @owner property: (_) @_p) property: (_) @name)
  right: [(arrow_function) (function_expression)]
  (#eq? @_p "prototype")) @define.method
(assignment_expression
  left: (member_expression) @_target
  right: (function_expression name: (_) @name)
  (#eq? @_target "module.exports")) @define.function
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(arrow_function) (function_expression)]
  (#any-of? @_exports "exports" "module.exports")) @define.function
(program (expression_statement (assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function) (function_expression)]
  (#not-eq? @owner "module")) @define.function))
(variable_declarator value: (object (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @define.function))
(export_statement value: (object (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @define.function))
(assignment_expression right: (object (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @define.function))
(arguments (function_expression name: (_) @name) @define.function)
(return_statement (function_expression name: (_) @name) @define.function)
(variable_declarator name: (identifier) @owner value: (object) @members)
(export_statement declaration: (_) @wrapped) @prefix
(lexical_declaration . (variable_declarator) @wrapped) @prefix
(decorator) @prefix
[(arrow_function) (function_expression) (for_in_statement) (catch_clause)] @scope

; Imports
(import_statement (import_clause (identifier) @alias) source: (_) @import (#set! name "default"))
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (_) @import)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @name alias: (_)? @alias)))
  source: (_) @import)
(import_statement . source: (_) @import)
(export_statement (export_clause (export_specifier name: (_) @name alias: (_)? @alias)) source: (_) @export)
(export_statement (namespace_export (_) @alias) source: (_) @export)
(export_statement "*" @name source: (_) @export)
(call_expression function: (import) arguments: (arguments . (string) @import))
(call_expression function: (identifier) @_f arguments: (arguments . (string) @import) (#eq? @_f "require"))
(variable_declarator
  name: [
    (identifier) @alias
    (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern key: (_) @name value: (identifier) @alias)])]
  value: [
    (call_expression function: (identifier) @_f arguments: (arguments . (string) @import))
    (await_expression (call_expression function: (import) @_f arguments: (arguments . (string) @import)))]
  (#any-of? @_f "require" "import"))
(variable_declarator
  name: (identifier) @alias
  value: (member_expression
    object: (call_expression function: (identifier) @_f arguments: (arguments . (string) @import))
    property: (_) @name)
  (#eq? @_f "require"))
(assignment_expression
  left: (_) @_target
  right: (call_expression function: (identifier) @_f arguments: (arguments . (string) @export))
  (#eq? @_target "module.exports") (#eq? @_f "require") (#set! name "*"))

; What is exported under another name is a variable of that name.
(export_statement "default" @variable value: [(identifier) (call_expression) (new_expression)] @is (#set! name "default"))
(export_statement "default" @variable declaration: (_ name: (_) @is) (#set! name "default") (#set! top))
(export_statement (export_clause (export_specifier name: (_) @is alias: (_) @variable)) !source)
(assignment_expression
  left: (member_expression) @variable
  right: [(identifier) @is (new_expression) @is (class name: (_) @is) (function_expression name: (_) @is)]
  (#eq? @variable "module.exports") (#set! name "default"))
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @variable)
  right: [(identifier) (new_expression) (call_expression) (member_expression)] @is
  (#any-of? @_exports "exports" "module.exports"))
(assignment_expression
  left: (member_expression) @_target
  right: (object (pair key: (property_identifier) @variable value: (identifier) @is))
  (#eq? @_target "module.exports"))
(export_statement value: (object (pair key: (property_identifier) @variable value: (identifier) @is)))

; Variables
(assignment_expression left: (member_expression object: (this) @receiver property: (_) @variable) right: (_) @is)
(assignment_expression left: (identifier) @variable right: [(new_expression) (call_expression) (await_expression)] @is)
(variable_declarator name: (identifier) @_object value: (object (shorthand_property_identifier) @variable @is))
(variable_declarator name: (identifier) @_object value: (object (pair key: (property_identifier) @variable value: (identifier) @is)))
(variable_declarator
  name: (object_pattern (shorthand_property_identifier_pattern) @variable) value: (_) @is (#set! value "$.@"))
(return_statement "return" @variable [(call_expression) (new_expression) (identifier) (this) (object)] @is (#set! name "return"))
(arrow_function "=>" @variable body: [(call_expression) (new_expression) (parenthesized_expression)] @is (#set! name "return"))
(for_in_statement left: (identifier) @variable right: (_) @is (#set! value "$[]"))
(call_expression
  function: (member_expression object: (_) @is property: (_) @_method)
  arguments: (arguments . (arrow_function [
    parameter: (identifier) @variable
    parameters: (formal_parameters . (_) @variable)]))
  (#any-of? @_method "every" "filter" "find" "findIndex" "flatMap" "forEach" "map" "some")
  (#match? @variable "^\\w+$")
  (#set! value "$[]"))
(arrow_function parameter: (identifier) @variable)
(catch_clause parameter: (identifier) @variable)
(pair_pattern value: (identifier) @variable)
(array_pattern (identifier) @variable)
(rest_pattern (identifier) @variable)

; References
(call_expression function: [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)])
(call_expression function: (super) @call (#set! receiver "super"))
(new_expression constructor: [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)])
(decorator [(identifier) (member_expression)] @call)
(member_expression object: (_) @receiver property: (_) @value)
(call_expression
  function: (member_expression object: (identifier) @value property: (_) @_how)
  (#any-of? @_how "bind" "call" "apply"))
(arguments (identifier) @value)
(pair value: (identifier) @value)
(variable_declarator value: (identifier) @value)
(assignment_expression left: (_) @_target right: (identifier) @value (#not-match? @_target "^(module\\.)?exports"))
(array (identifier) @value)
(return_statement (identifier) @value)
(shorthand_property_identifier) @mention
(export_specifier name: (identifier) @mention)
(export_statement value: (identifier) @mention)
(binary_expression "instanceof" right: (identifier) @mention)
