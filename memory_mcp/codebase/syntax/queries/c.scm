; Headers are read as C++, so a static function here is one that no other file can call.
(function_definition (storage_class_specifier "static")) @private
