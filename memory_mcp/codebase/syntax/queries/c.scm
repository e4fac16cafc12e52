; Headers are read as C++, so a static function or a macro here is one that no other file can call.
(preproc_function_def) @private
(function_definition (storage_class_specifier "static")) @private
