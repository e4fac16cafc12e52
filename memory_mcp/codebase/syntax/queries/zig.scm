; Definitions
(Decl (FnProto function: (_) @name (ErrorUnionExpr)? @type .)) @define.function
(VarDecl variable_type_function: (_) @name (ErrorUnionExpr (SuffixExpr . (ContainerDecl (ContainerDeclType "enum"))))) @define.enum
(VarDecl variable_type_function: (_) @name (ErrorUnionExpr (SuffixExpr . (ContainerDecl)))) @define.struct
(VarDecl variable_type_function: (_) @name (ErrorUnionExpr (SuffixExpr . (ErrorSetDecl)))) @define.enum
(TestDecl (STRINGLITERALSINGLE) @name) @define.function
(TestDecl) @scope

; Imports
(VarDecl
  variable_type_function: (_) @alias
  (ErrorUnionExpr (SuffixExpr . (BUILTINIDENTIFIER) @_f . (FnCallArguments (_) @import) . (FieldOrFnCall field_access: (_) @name)? .))
  (#eq? @_f "@import"))
(SuffixExpr . (BUILTINIDENTIFIER) @_f . (FnCallArguments (_) @import) (#eq? @_f "@import"))

; Variables
(VarDecl variable_type_function: (_) @variable ":" . (_) @type)
(VarDecl variable_type_function: (_) @variable "=" . (_) @is)
(ParamDecl parameter: (_) @variable (ParamType) @type)
(ContainerField field_member: (_) @variable . (_) @type)
(PtrPayload (IDENTIFIER) @variable)

; References. The grammar has no node for a receiver: it is the part of the chain before the name.
(SuffixExpr . variable_type_function: (_) @call . (FnCallArguments))
(FieldOrFnCall function_call: (_) @call (#set! chain))
(FnCallArguments (ErrorUnionExpr (SuffixExpr . variable_type_function: (_) @value .)))
(SuffixExpr . variable_type_function: (_) @mention (#match? @mention "^[A-Z]"))
