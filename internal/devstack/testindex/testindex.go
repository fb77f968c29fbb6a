// Package testindex lists the repository's tests by reading their source, which is far quicker
// than building each package to ask it.
package testindex

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"
)

// Test is a test function or a fuzz target.
type Test struct {
	// Dir is the package's directory, from the root of the repository.
	Dir, Name string
	// Soaks is true if its own body uses the package soak.
	Soaks bool
}

// IsFuzz reports whether the test is a fuzz target.
func (t Test) IsFuzz() bool { return strings.HasPrefix(t.Name, "Fuzz") }

// Read lists the tests in a source tree.
func Read(tree fs.FS) (tests []Test, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(name, "_test.go"):
			return nil
		}
		found, err := readFile(tree, name)
		tests = append(tests, found...)
		return err
	})
	return tests, err
}

func readFile(tree fs.FS, name string) (tests []Test, err error) {
	source, err := fs.ReadFile(tree, name)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Recv != nil {
			continue
		}
		test := Test{Dir: path.Dir(name), Name: function.Name.Name, Soaks: usesSoak(function)}
		if test.IsFuzz() || strings.HasPrefix(test.Name, "Test") && test.Name != "TestMain" {
			tests = append(tests, test)
		}
	}
	return tests, nil
}

func usesSoak(function *ast.FuncDecl) bool {
	for node := range ast.Preorder(function) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Name == "soak" {
				return true
			}
		}
	}
	return false
}
