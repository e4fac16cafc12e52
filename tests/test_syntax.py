"""Symbols, with their kinds, qualified names and exact lines, in every language."""

from textwrap import dedent

import pytest

from memory_mcp.codebase.syntax.extract import extract
from memory_mcp.codebase.syntax.languages import has_grammar, language_of, syntax_version

# For each file: its source, then one line for each symbol.
CASES = {
    "a.py": (
        """
        @register
        class Cart(Base):
            @property
            async def total(self):
                def inner():
                    pass

        double = lambda x: x * 2
        """,
        "class Cart 1-6; method Cart.total 3-6; function Cart.total.inner 5-6; function double 8-8",
    ),
    "a.js": (
        """
        export const add = (a) =>
          a + 1;
        class Cart {
          get total() {}
          clear = () => {};
        }
        Cart.prototype.pay = function () {};
        exports.ship = function () {};
        const api = { fetch() {}, save: () => {} };
        const sum = items.map((x) => x);
        export default function () {}
        """,
        "function add 1-2; class Cart 3-6; method Cart.total 4-4; method Cart.clear 5-5; method Cart.pay 7-7;"
        "function ship 8-8; method api.fetch 9-9; method api.save 9-9; function default 11-11",
    ),
    "a.ts": (
        """
        export interface Store { get(id: string): Item }
        type Id = string;
        enum Color { Red }
        @Injectable()
        export abstract class Syncer {
          @retry()
          async run(): Promise<void> {}
          abstract stop(): void;
        }
        export function parse(a: string): Id;
        export function parse(a: any) {
        }
        """,
        "interface Store 1-1; method Store.get 1-1; type Id 2-2; enum Color 3-3; class Syncer 4-9;"
        "method Syncer.run 6-7; method Syncer.stop 8-8; function parse 10-12",
    ),
    "a.tsx": (
        """
        export const Button = memo((props: Props) => {
          const click = () => {};
          return <a onClick={click} />;
        });
        """,
        "function Button 1-4; function Button.click 2-2",
    ),
    "a.jsx": ("function App() {\n  return <Page />;\n}", "function App 1-3"),
    "a.go": (
        """
        package shop
        type Cart[T any] struct{}
        type Store interface {
            Get() error
        }
        func (c *Cart[T]) Total() int {
        }
        func New() {}
        """,
        "struct Cart 2-2; interface Store 3-5; method Store.Get 4-4; method Cart.Total 6-7; function New 8-8",
    ),
    "a.rs": (
        """
        #[derive(Debug)]
        pub struct Cart<T>(T);
        impl<T> Display for Cart<T> {
            fn fmt(&self) {}
        }
        trait Store { fn get(&self); }
        cfg_feature! {
            pub enum Mode { On }
        }
        mod tests { fn works() {} }
        """,
        "struct Cart 1-2; method Cart.fmt 4-4; trait Store 6-6; method Store.get 6-6; enum Mode 8-8;"
        "module tests 10-10; function tests.works 10-10",
    ),
    "A.java": (
        """
        package com.shop;
        class Cart {
            Cart() {}
            @Override
            public int total() {
            }
            enum Mode { ON }
        }
        interface Store { void get(); }
        """,
        "class Cart 2-8; method Cart.Cart 3-3; method Cart.total 4-6; enum Cart.Mode 7-7;"
        "interface Store 9-9; method Store.get 9-9",
    ),
    "A.cs": (
        """
        namespace Shop.Core {
            public class Cart {
                [Obsolete]
                public int Total() => 1;
                public bool Empty => true;
                public int Size { get; set; }
            }
            interface IStore {}
        }
        """,
        "class Cart 2-7; method Cart.Total 3-4; property Cart.Empty 5-5; interface IStore 8-8",
    ),
    "a.kt": (
        """
        package com.shop
        class Cart {
            fun total(): Int = 1
            companion object {
                fun empty() = Cart()
            }
        }
        interface Store
        fun Cart.pay() {}
        """,
        "class Cart 2-7; method Cart.total 3-3; method Cart.empty 5-5; interface Store 8-8; function pay 9-9",
    ),
    "a.scala": (
        """
        package com.shop
        trait Store { def get: Int }
        object Cart {
          def total(a: Int): Int =
            a
        }
        """,
        "trait Store 2-2; method Store.get 2-2; class Cart 3-6; method Cart.total 4-5",
    ),
    "a.c": (
        """
        int declared(void);
        typedef struct cart { int n; } cart_t;
        #define TWICE(x) (2 * (x))
        static char **
        names(void) {
        }
        """,
        "struct cart_t 2-2; macro TWICE 3-3; function names 4-6",
    ),
    "a.cpp": (
        """
        namespace shop {
        SHOP_NAMESPACE_BEGIN
        template <class T>
        class SHOP_EXPORT Cart {
          int size() const { return 1; }
          int total();
          virtual void pay() = 0;
        };
        int Cart<T>::total() {
        }
        }
        TEST(Carts, AddUp) {}
        """,
        "class Cart 3-8; method Cart.size 5-5; method Cart.pay 7-7; method Cart.total 9-10;"
        "function Carts.AddUp 12-12",
    ),
    "a.php": (
        """
        <?php
        namespace Shop;
        class Cart {
            public function total() {}
        }
        function pay() {}
        """,
        "class Cart 3-5; method Cart.total 4-4; function pay 6-6",
    ),
    "a.rb": (
        """
        module Shop
          class Cart
            def empty?
            end
            def self.build; end
          end
        end
        """,
        "module Shop 1-7; class Shop.Cart 2-6; method Shop.Cart.empty? 3-4; method Shop.Cart.build 5-5",
    ),
    "a.swift": (
        """
        struct Cart {
            init() {}
        }
        extension Cart {
            func total() -> Int { 1 }
        }
        protocol Store {}
        """,
        "struct Cart 1-3; method Cart.init 2-2; method Cart.total 5-5; interface Store 7-7",
    ),
    "a.ex": (
        """
        defmodule Shop.Cart do
          @doc "Adds up."
          def total([]), do: 0
          def total(items) when is_list(items) do
          end
          defp tax, do: 1
        end
        """,
        "module Shop.Cart 1-7; function Shop.Cart.total 2-5; function Shop.Cart.tax 6-6",
    ),
    "a.lua": (
        """
        local function helper() end
        function M.total()
        end
        function Cart:pay() end
        M.ship = function() end
        """,
        "function helper 1-1; function M.total 2-3; method Cart.pay 4-4; function M.ship 5-5",
    ),
    "a.sh": ("deploy() {\n  :\n}\nfunction clean-up { :; }", "function deploy 1-3; function clean-up 4-4"),
    "a.hs": (
        """
        module Shop where
        data Cart = Cart
        total :: Int -> Int
        total 0 = 0
        total n = n
        instance Show Cart where
          show _ = ""
        """,
        "type Cart 2-2; function total 3-5; method Cart.show 7-7",
    ),
    "a.zig": (
        """
        pub const Cart = struct {
            pub fn total(self: Cart) u32 {}
        };
        fn pay() void {}
        """,
        "struct Cart 1-3; method Cart.total 2-2; function pay 4-4",
    ),
    "a.md": (
        """
        # The `shop`
        ## Linux
        ### Install
        ```
        # a comment
        ```

        Windows
        -------
        ### Install
        """,
        "section The shop 1-10; section Linux 2-6; section Linux.Install 3-6; section Windows 8-10;"
        "section Windows.Install 10-10",
    ),
}


def symbols_of(path, source):
    return extract(dedent(source).lstrip("\n").encode(), language_of(path)).symbols


@pytest.mark.parametrize("path", CASES)
@pytest.mark.parametrize("ending", ["\n", ""])
def test_symbols_have_qualified_names_and_exact_lines(path, ending):
    source, expected = CASES[path]

    found = symbols_of(path, source.rstrip() + ending)

    assert [f"{s.kind} {s.name} {s.start}-{s.end}" for s in found] == [e.strip() for e in expected.split(";")]


@pytest.mark.parametrize(
    ("path", "source", "lead"),
    [
        ("a.py", "x = 1\n# one\n# two\n@cache\ndef f(): pass", 2),
        ("a.py", "# far\n\ndef f(): pass", 3),
        ("a.ts", "let x;\n/**\n  plain\n */\nexport function f() {}", 2),
        ("a.c", "int x; /* about x */\nvoid f() {}", 2),
        ("a.c", "#include <a.h>\nvoid f() {}", 2),
    ],
)
def test_only_the_comment_directly_above_leads_a_symbol(path, source, lead):
    assert symbols_of(path, source)[0].lead == lead


def test_symbols_after_a_syntax_error_are_kept():
    names = [symbol.name for symbol in symbols_of("a.py", "def a():\n    x = = 1\n\ndef b():\n    pass\n")]

    assert names == ["a", "b"]


@pytest.mark.parametrize(
    "deep", ["[" * 20_000 + "]" * 20_000, "a" + ".b()" * 5_000, "f(" * 5_000 + ")" * 5_000], ids=len
)
@pytest.mark.parametrize(("path", "after"), [("a.py", "def ok(): pass"), ("a.js", "function ok() {}")])
def test_deep_nesting_leaves_the_rest_of_the_file_readable(path, after, deep):
    """R5"""
    assert [symbol.name for symbol in symbols_of(path, f"x = {deep};\n{after}\n")] == ["ok"]


def test_a_language_is_known_by_its_extension_in_any_case():
    paths = ["A.PY", "x/b.d.ts", "Gemfile", "c.yml", "go", "d.unknown"]

    assert list(map(language_of, paths)) == ["python", "typescript", "ruby", "yaml", "text", "text"]
    assert not has_grammar("yaml")
    assert syntax_version("python") != syntax_version("go")


@pytest.mark.parametrize(
    "member",
    [
        "void pay() const SHOP_LOCKS_EXCLUDED(guard()) { a(); }",
        "SHOP_NON_NULL(2)\n  Result pay(char* a) { a(); }",
        "template <class T>\n  SHOP_CONSTEXPR20 inline typename If<T>::type\n  pay(T x) noexcept { a(); }",
        "void SHOP_ATTRIBUTE_COLD pay(F f, A&&... rest) { a(); }",
        "int count SHOP_GUARDED_BY(mutex) = 0;\n  void pay() {}",
        "void pay() {\n#ifdef A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n  }",
        "#define TWICE(x) do { \\\n  x; /* again */ \\\n  x; } while (0)\n  void pay() {}",
    ],
)
def test_macros_cost_no_symbol(member):
    source = (
        f"class SHOP_LOCKABLE SHOP_API Cart {{\n  {member}\n  void total() {{}}\n}};\nvoid after() {{}}\n"
    )

    names = [symbol.name for symbol in extract(source.encode(), "cpp").symbols if symbol.kind != "macro"]

    assert names == ["Cart", "Cart.pay", "Cart.total", "after"]
