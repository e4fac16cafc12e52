; Definitions
(class name: (_) @name) @define.class
(module name: (_) @name) @define.module
(assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker method: (identifier) @_how)
  (#any-of? @_maker "Struct" "Class" "Data") (#any-of? @_how "new" "define")) @define.class
(method name: (_) @name) @define.function
(singleton_method name: (_) @name) @define.method
(assignment left: [(identifier) (constant)] @name right: (lambda)) @define.function
[(block) (do_block)] @scope

; Imports
(call !receiver method: (identifier) @_f arguments: (argument_list . (string) @import)
  (#eq? @_f "require_relative") (#set! folder "./"))
(call method: (identifier) @_f arguments: (argument_list (string) @import .) (#any-of? @_f "require" "load" "autoload"))

; Variables
(assignment left: (instance_variable) @variable right: (_) @is (#set! receiver "self"))
(operator_assignment left: (instance_variable) @variable right: (_) @is (#set! receiver "self"))
(assignment left: [(identifier) (constant)] @variable right: (_) @is)
(operator_assignment left: (identifier) @variable right: (_) @is)
(left_assignment_list (identifier) @variable)
(method_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(block_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(lambda_parameters (identifier) @variable)
(exception_variable (identifier) @variable)

; References. Any other identifier that is no variable is a call.
(superclass [(constant) (scope_resolution)] @base)
(call !receiver method: (identifier) @_f arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @_f "include" "extend" "prepend"))
(call receiver: [(constant) (scope_resolution)] @call method: (identifier) @_f (#eq? @_f "new"))
(call receiver: (_) @receiver method: (identifier) @call)
(call !receiver method: (identifier) @call)
((super) @call (#set! receiver "super"))
(identifier) @value
(scope_resolution scope: (_) @receiver name: (_) @mention)
(constant) @mention
