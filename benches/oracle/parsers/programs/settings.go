// HashiCorp's HCL parser, Go's go.mod parser and Docker's reader of ignore files.
// The argument chooses one. With a second, it formats standard input instead.
package main

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"fmt"
	"go/ast"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/moby/patternmatcher/ignorefile"
	"golang.org/x/mod/modfile"
)

func isMeaning(name string, value reflect.Value) bool {
	switch value.Interface().(type) {
	case hcl.Range, []hcl.Range, *modfile.Line, *modfile.FileSyntax:
		return false
	}
	return true
}

// ast.Fprint would skip a constant, whose fields are private, and take a map in any order.
func printHCL(out io.Writer, value reflect.Value) {
	if !value.IsValid() || !isMeaning("", value) {
		return
	}
	switch value.Kind() {
	case reflect.Interface, reflect.Pointer:
		printHCL(out, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			printHCL(out, value.Index(i))
		}
	case reflect.Map:
		attributes := value.Interface().(hclsyntax.Attributes)
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			printHCL(out, reflect.ValueOf(attributes[name]))
		}
	case reflect.Struct:
		if constant, ok := value.Interface().(fmt.GoStringer); ok {
			fmt.Fprint(out, constant.GoString())
			break
		}
		fmt.Fprint(out, value.Type())
		for i := range value.NumField() {
			if value.Type().Field(i).IsExported() {
				printHCL(out, value.Field(i))
			}
		}
	default:
		fmt.Fprintf(out, "%#v", value)
	}
	fmt.Fprint(out, ";")
}

func parse(language string, text []byte, out io.Writer) error {
	switch language {
	case "hcl":
		file, problems := hclsyntax.ParseConfig(text, "", hcl.InitialPos)
		if problems.HasErrors() {
			return problems
		}
		printHCL(out, reflect.ValueOf(file.Body))
		return nil
	case "gomod":
		if work, err := modfile.ParseWork("", text, nil); err == nil {
			return ast.Fprint(out, nil, work, isMeaning)
		}
		file, err := modfile.Parse("", text, nil)
		ast.Fprint(out, nil, file, isMeaning)
		return err
	}
	patterns, err := ignorefile.ReadAll(bytes.NewReader(text))
	fmt.Fprintf(out, "%q", patterns)
	return err
}

func main() {
	if len(os.Args) > 2 {
		text, _ := io.ReadAll(os.Stdin)
		if os.Args[1] == "hcl" {
			os.Stdout.Write(hclwrite.Format(text))
		} else if file, err := modfile.ParseLax("", text, nil); err == nil {
			os.Stdout.Write(modfile.Format(file.Syntax))
		} else {
			os.Exit(1)
		}
		return
	}
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		text, _ := os.ReadFile(paths.Text())
		hash := sha1.New()
		if parse(os.Args[1], text, hash) != nil {
			fmt.Println("!")
		} else {
			fmt.Printf("%x\n", hash.Sum(nil))
		}
	}
}
