// Starlark's tree without positions.
package main

import (
	"bufio"
	"crypto/sha1"
	"fmt"
	"go/ast"
	"os"
	"reflect"

	"go.starlark.net/syntax"
)

func isMeaning(name string, value reflect.Value) bool {
	_, isPosition := value.Interface().(syntax.Position)
	return !isPosition && name != "Raw"
}

func main() {
	input := bufio.NewScanner(os.Stdin)
	for input.Scan() {
		file, err := syntax.Parse(input.Text(), nil, 0)
		if err != nil {
			fmt.Println("!")
			continue
		}
		hash := sha1.New()
		ast.Fprint(hash, nil, file.Stmts, isMeaning)
		fmt.Printf("%x\n", hash.Sum(nil))
	}
}
