; Definitions. A signature and the equations below it are one symbol.
(header module: (_) @package)
(data_type name: (_) @name) @define.type
(newtype name: (_) @name) @define.type
(type_synomym name: (_) @name) @define.type
(class name: (_) @name) @define.class
(instance patterns: (type_patterns . (name) @owner)) @members
(instance patterns: (type_patterns . (parens [(apply constructor: (name) @owner) (apply constructor: (apply constructor: (name) @owner))]))) @members
(instance name: (_) @owner) @members
(signature name: (variable) @name (#set! clause)) @define.function
(function name: (variable) @name (#set! clause)) @define.function
(declarations (bind name: (variable) @name) @define.function (#set! clause))
(instance_declarations (bind name: (variable) @name) @define.function (#set! clause))
(class_declarations (bind name: (variable) @name) @define.function (#set! clause))

; Imports
(import module: (_) @import alias: (_) @alias)
(import module: (module (module_id) @alias .) @import !alias)
(import module: (_) @export "hiding" (#set! name "*"))
(import module: (_) @export . names: (import_list (import_name . [(variable) (name)] @name)))
(import "import" . module: (_) @export !names (#set! name "*"))

; Variables
(pattern/variable) @variable
(bind name: (variable) @variable)

; References
(instance name: (_) @base)
(qualified module: (module (module_id) @receiver .) id: (variable) @call)
(expression/variable) @value
(infix_id (variable) @call)
(name) @mention
