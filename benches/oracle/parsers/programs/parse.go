// Go's own tree without positions, and the //go: directives.
package main

import (
	"bufio"
	"crypto/sha1"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"strings"
)

func isMeaning(name string, value reflect.Value) bool {
	_, isPosition := value.Interface().(token.Pos)
	return !isPosition && name != "Doc" && !strings.HasPrefix(name, "Comment") && name != "Implicit"
}

func main() {
	input := bufio.NewScanner(os.Stdin)
	for input.Scan() {
		file, err := parser.ParseFile(token.NewFileSet(), input.Text(), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			fmt.Println("!")
			continue
		}
		hash := sha1.New()
		ast.Fprint(hash, nil, file, isMeaning)
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if strings.HasPrefix(comment.Text, "//go:") {
					fmt.Fprintln(hash, strings.Fields(comment.Text))
				}
			}
		}
		fmt.Printf("%x\n", hash.Sum(nil))
	}
}
