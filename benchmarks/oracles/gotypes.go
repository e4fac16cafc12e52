// Print what Go's type checker makes of the names in some files of a module.
// benchmarks/calls.py gives the format. Other modules are not needed: what comes from them stays unknown.
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

type project struct {
	root, module string
	fset         *token.FileSet
	standard     types.Importer
	packages     map[string]*types.Package
}

func (p *project) Import(name string) (*types.Package, error) {
	folder, isOwn := strings.CutPrefix(name+"/", p.module+"/")
	if !isOwn {
		if top, _, _ := strings.Cut(name, "/"); strings.Contains(top, ".") {
			return nil, os.ErrNotExist
		}
		return p.standard.Import(name)
	}
	if p.packages[name] == nil {
		found, _ := build.ImportDir(filepath.Join(p.root, folder), 0)
		p.packages[name], _ = p.check(folder, found.GoFiles, nil)
	}
	return p.packages[name], nil
}

func (p *project) check(folder string, names []string, info *types.Info) (*types.Package, []*ast.File) {
	var files []*ast.File
	for _, name := range names {
		if file, err := parser.ParseFile(p.fset, filepath.Join(p.root, folder, name), nil, 0); err == nil {
			files = append(files, file)
		}
	}
	config := types.Config{Importer: p, Error: func(error) {}, IgnoreFuncBodies: info == nil}
	checked, _ := config.Check(path.Join(p.module, folder), p.fset, files, info)
	return checked, files
}

func (p *project) place(at token.Pos) (string, int, bool) {
	position := p.fset.PositionFor(at, false)
	file, isInside := strings.CutPrefix(filepath.ToSlash(position.Filename), filepath.ToSlash(p.root)+"/")
	return file, position.Line, isInside
}

func calledName(callee ast.Expr) *ast.Ident {
	switch node := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return node
	case *ast.SelectorExpr:
		return node.Sel
	case *ast.IndexExpr:
		return calledName(node.X)
	case *ast.IndexListExpr:
		return calledName(node.X)
	}
	return nil
}

func (p *project) report(file *ast.File, info *types.Info) {
	called := map[*ast.Ident]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			called[calledName(call.Fun)] = true
		} else if name, ok := node.(*ast.Ident); ok && info.Defs[name] == nil {
			var targets [][]any
			required := false
			if object := info.Uses[name]; object != nil {
				targets = [][]any{}
				if home, line, isInside := p.place(object.Pos()); isInside {
					targets = append(targets, []any{home, line, object.Name()})
					_, isFunction := object.(*types.Func)
					required = isFunction && called[name]
				}
			}
			here, line, _ := p.place(name.Pos())
			json.NewEncoder(os.Stdout).Encode(map[string]any{
				"file": here, "line": line, "name": name.Name, "targets": targets, "required": required,
			})
		}
		return true
	})
}

func main() {
	build.Default.CgoEnabled = false
	root, fset := os.Args[1], token.NewFileSet()
	manifest, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil {
		panic(err)
	}
	module := string(regexp.MustCompile(`(?m)^module\s+(\S+)`).FindSubmatch(manifest)[1])
	p := &project{root, module, fset, importer.ForCompiler(fset, "source", nil), map[string]*types.Package{}}
	listed, _ := io.ReadAll(os.Stdin)
	wanted, folders := map[string]bool{}, map[string]bool{}
	for _, file := range strings.Split(strings.TrimSpace(string(listed)), "\n") {
		wanted[file], folders[path.Dir(file)] = true, true
	}
	for folder := range folders {
		found, _ := build.ImportDir(filepath.Join(root, folder), 0)
		for _, names := range [][]string{append(found.GoFiles, found.TestGoFiles...), found.XTestGoFiles} {
			info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
			_, files := p.check(folder, names, info)
			for _, file := range files {
				if name, _, _ := p.place(file.Pos()); wanted[name] {
					p.report(file, info)
				}
			}
		}
	}
}
