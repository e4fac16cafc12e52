"""Where imports lead. In each case the first file is the importer."""

import pytest

from tests.graphs import imports, neighbours, tree

CASES = {
    "python relative": (
        """
        --- shop/api/views.py
        from . import forms
        from ..tax import due
        import json, requests
        --- shop/__init__.py
        --- shop/api/__init__.py
        --- shop/api/forms.py
        --- shop/api/json.py
        --- shop/tax.py
        def due(): pass
        """,
        "shop/api/forms.py shop/tax.py",
    ),
    "python source roots": (
        """
        --- tests/test_tax.py
        import shop.tax
        from acme.billing import invoice
        import helpers
        --- tests/helpers.py
        --- src/shop/__init__.py
        --- src/shop/tax.py
        --- libs/billing/pyproject.toml
        --- libs/billing/acme/billing/invoice.py
        """,
        "src/shop/tax.py libs/billing/acme/billing/invoice.py tests/helpers.py",
    ),
    "G6 python re-exports": (
        """
        --- app.py
        from shop import due, rate
        --- shop/__init__.py
        from .tax import due
        from .rates import *
        from .other import unused
        --- shop/tax.py
        def due(): pass
        --- shop/rates.py
        from shop import *
        rate = 1
        --- shop/other.py
        """,
        "shop/__init__.py shop/tax.py shop/rates.py",
    ),
    "G6 index files": (
        """
        --- src/app.ts
        import { due, rate } from "./tax";
        import type { T } from "./types.js";
        import React from "react";
        const lazy = () => import("./page");
        --- src/tax/index.ts
        export { owed as due } from "./due";
        export * from "./rate";
        export * from "./unused";
        --- src/tax/due.ts
        export function owed() {}
        --- src/tax/rate.ts
        export const rate = 1;
        --- src/tax/unused.ts
        --- src/types.ts
        --- src/page.tsx
        """,
        "src/tax/index.ts src/tax/due.ts src/tax/rate.ts src/types.ts src/page.tsx",
    ),
    "elixir modules beneath a module": (
        """
        --- lib/web.ex
        defmodule Web do
          alias Shop.Cart
          def pay, do: Shop.Tax.due()
        end
        --- lib/shop.ex
        defmodule Shop do end
        --- lib/shop/cart.ex
        defmodule Shop.Cart do end
        --- lib/shop/tax.ex
        defmodule Shop.Tax do end
        """,
        "lib/shop/cart.ex lib/shop/tax.ex",
    ),
    "require": (
        """
        --- lib/app.js
        const tax = require("./tax");
        const { a } = require("..");
        require("fs");
        --- lib/tax.js
        --- index.js
        """,
        "lib/tax.js index.js",
    ),
    "G1 extends": (
        """
        --- web/app.ts
        import { due } from "#core/tax";
        --- web/tsconfig.json
        { // The aliases are shared.
          "extends": "../tsconfig.base", /* "x": 1 */ "include": ["**/*"], }
        --- tsconfig.base.json
        {"compilerOptions": {"paths": {"#core/*": ["./core/src/*"]}}}
        --- core/src/tax.ts
        """,
        "core/src/tax.ts",
    ),
    "G1 references": (
        """
        --- web/src/app.ts
        import { due } from "#core/tax";
        import "util/log";
        --- web/tsconfig.json
        {"files": [], "references": [{"path": "./tsconfig.app.json"}]}
        --- web/tsconfig.app.json
        {"compilerOptions": {"baseUrl": "src", "paths": {"#core/*": ["../../core/*"]}}}
        --- core/tax.ts
        --- web/src/util/log.ts
        """,
        "core/tax.ts web/src/util/log.ts",
    ),
    "workspace packages": (
        """
        --- apps/web/main.ts
        import "@shop/core";
        import "@shop/core/tax";
        import "./beside";
        --- apps/web/beside.ts
        --- apps/web/tsconfig.json
        { broken
        --- packages/core/package.json
        {"name": "@shop/core", "exports": {".": {"import": "./dist/index.mjs"}, "./*": "./dist/*.js"}}
        --- packages/core/src/index.ts
        --- packages/core/src/tax.ts
        """,
        "packages/core/src/index.ts packages/core/src/tax.ts apps/web/beside.ts",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_imports_reach_their_files(agent, make_repo, case):
    """G1, G6"""
    files = tree(CASES[case][0])
    repo, importer, expected = make_repo(files), next(iter(files)), set(CASES[case][1].split())

    assert imports(agent, repo, importer) == expected
    assert importer in neighbours(agent, repo, min(expected), "IMPORTS", "in")


def test_an_edited_alias_moves_the_edge(agent, make_repo):
    config = '{"compilerOptions": {"paths": {"tax": ["./%s"]}}}'
    repo = make_repo({"a.ts": 'import "tax";', "old.ts": "", "new.ts": "", "tsconfig.json": config % "old"})
    assert imports(agent, repo, "a.ts") == {"old.ts"}

    repo.write({"tsconfig.json": "\ufeff" + config % "new" + "\r\n"})

    assert imports(agent, repo, "a.ts") == {"new.ts"}
