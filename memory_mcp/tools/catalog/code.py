from memory_mcp.actions.code import index_codebase, search_code
from memory_mcp.tools.tool import Tool

TOOLS = [
    Tool(
        search_code,
        "Find code by what it does, by name, or by a pasted error message. Use it before grep or reading "
        "files. Returns file, symbol and lines, best first, and files related by imports. Always reflects "
        "the working tree: no indexing is needed.",
        {
            "query": "Plain words, a name such as Syncer.retry, or literal text.",
            "limit": "Default 10, at most 100.",
            "include_text": "Add each hit's source. Default false.",
            "path": "Only this file, folder or glob, relative to the root.",
            "language": "Only this language, such as python.",
            "kind": "Only this kind, such as function, method or class.",
        },
        spelling={"include_text": "includeText"},
    ),
    Tool(
        index_codebase,
        "Index a folder, and count what was indexed and skipped. Needed only for a folder without git: "
        "other tools index a git checkout themselves and see every edit.",
        {
            "root_path": "Absolute path of the folder.",
            "incremental": "Default true. False parses everything again; notes are untouched.",
            "wait": "Also wait for embeddings, up to 40 s. Default false.",
        },
        effect="adds",
        spelling={"root_path": "rootPath"},
    ),
]
