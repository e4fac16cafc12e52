; Definitions
(source (call target: (identifier) @_f (arguments . (alias) @package) (#any-of? @_f "defmodule" "defprotocol")))
(call target: (identifier) @_f (arguments . (alias) @name) (#eq? @_f "defmodule")) @define.module
(call target: (identifier) @_f (arguments . (alias) @name) (#eq? @_f "defprotocol")) @define.interface
(call target: (identifier) @_f (arguments . (alias) @name) (#eq? @_f "defimpl")) @define.class
(call
  target: (identifier) @_f
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
  (#any-of? @_f "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate")
  (#set! clause)) @define.function
(unary_operator operator: "@" operand: (call target: (identifier) @_f) (#any-of? @_f "doc" "spec" "impl")) @prefix

; Imports
(call target: (identifier) @_f (arguments . [(alias) (dot)] @import.path (keywords (pair value: (alias) @alias))?) (#eq? @_f "alias"))
(call target: (identifier) @_f (arguments . (alias) @import.path) (#any-of? @_f "import" "use") (#set! name "*"))

; References
(unary_operator operator: "@" operand: (call target: (identifier) @_f (arguments (alias) @base)) (#eq? @_f "behaviour"))
; An attribute belongs to no module's functions, and `map.key` is no call.
(unary_operator operator: "@" operand: (call target: (identifier) @call) (#set! receiver "Module"))
(call target: (dot left: (alias) @receiver right: (identifier) @call))
(call target: (dot left: (_) @receiver right: (identifier) @call) (arguments))
(call target: (identifier) @call (#not-match? @call "^(def\\w*|alias|import|use|if|case|with|for|quote|unquote|doc|spec)$"))
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @call operator: "/"))
(struct (alias) @mention)
(arguments (alias) @mention)
