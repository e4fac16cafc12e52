; Definitions
(function_definition name: (_) @name) @define.function

; Imports
(command name: (command_name) @_f . argument: (_) @export (#any-of? @_f "source" ".") (#set! name "*"))

; References
(command name: (command_name (word) @call))
(command name: (command_name) @_f argument: (word) @value (#any-of? @_f "trap" "complete" "run" "xargs"))
