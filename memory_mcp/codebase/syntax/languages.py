"""Which language a file is written in. Nothing here loads a grammar."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_HERE = Path(__file__).parent

_ALSO_SHAPE_A_PARSE = (
    "index/parse",
    "index/chunks",
    "index/postings",
    "index/prose",
    "tree/content",
    "../words",
)

_EXTENSIONS = {
    "bash": "sh bash zsh bats",
    "c": "c",
    # A `.h` file may be either, and the C++ grammar reads both.
    "cpp": "cc cpp cxx c++ h hh hpp hxx h++ inl ipp tpp cu cuh",
    "csharp": "cs csx",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "lua": "lua",
    "markdown": "md markdown mdx",
    "php": "php phtml",
    "python": "py pyi pyw",
    "ruby": "rb rake gemspec ru",
    "rust": "rs",
    "scala": "scala sc sbt",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "zig": "zig",
    # These have no query file, and are indexed as plain text.
    "assembly": "s asm",
    "clojure": "clj cljs cljc",
    "cmake": "cmake",
    "css": "css scss sass less",
    "dart": "dart",
    "erlang": "erl hrl",
    "graphql": "graphql gql",
    "groovy": "groovy gradle",
    "html": "html htm",
    "ini": "ini cfg properties",
    "json": "json jsonc json5 jsonl",
    "make": "mk",
    "objc": "m mm",
    "ocaml": "ml mli",
    "perl": "pl pm",
    "powershell": "ps1 psm1",
    "protobuf": "proto",
    "r": "r",
    "rst": "rst",
    "sql": "sql",
    "svelte": "svelte",
    "terraform": "tf",
    "toml": "toml",
    "vue": "vue",
    "xml": "xml xsd csproj",
    "yaml": "yaml yml",
}
LANGUAGES = tuple(_EXTENSIONS)
_BY_EXTENSION = {ending: language for language, endings in _EXTENSIONS.items() for ending in endings.split()}
_BY_NAME = {
    "cmakelists.txt": "cmake",
    "dockerfile": "dockerfile",
    "gemfile": "ruby",
    "makefile": "make",
    "rakefile": "ruby",
}

# Languages whose query is made of several files. Any other has the one file of its name.
_QUERY_PARTS = {
    "javascript": ("ecmascript", "javascript", "jsx"),
    "typescript": ("ecmascript", "typescript"),
    "tsx": ("ecmascript", "typescript", "jsx"),
    "c": ("c_family", "c"),
    "cpp": ("c_family", "cpp"),
}

# Languages in which a file can use another's names with no import that names them.
PACKAGED = frozenset({"csharp", "elixir", "go", "java", "kotlin", "php", "scala", "swift"})


def language_of(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    _, dot, ending = name.rpartition(".")
    return _BY_NAME.get(name) or (_BY_EXTENSION.get(ending, "text") if dot else "text")


@cache
def has_grammar(language: str) -> bool:
    return all(path.is_file() for path in _query_files(language))


def query_text(language: str) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in _query_files(language))


@cache
def syntax_version(language: str) -> str:
    """Return a stamp that changes with anything that could change a file's facts."""
    query = query_text(language) if has_grammar(language) else ""
    return hashlib.sha256(_extractor_stamp() + query.encode()).hexdigest()[:12]


def _query_files(language: str) -> list[Path]:
    return [_HERE / "queries" / f"{part}.scm" for part in _QUERY_PARTS.get(language, (language,))]


@cache
def _extractor_stamp() -> bytes:
    # The names of the metadata folders give the versions, without the cost of importing importlib.metadata.
    pack = find_spec("tree_sitter_language_pack")
    installed = Path(pack.origin).parents[1].glob("tree_sitter*-info") if pack and pack.origin else ()
    versions = " ".join(sorted(path.name for path in installed)).encode()
    sources = [*sorted(_HERE.glob("*.py")), *(_HERE.parent / f"{name}.py" for name in _ALSO_SHAPE_A_PARSE)]
    return versions + b"".join(path.read_bytes() for path in sources)
