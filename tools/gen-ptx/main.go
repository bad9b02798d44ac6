// Gen-ptx compiles CUDA kernels into embedded images with typed Go launchers.
//
// With github.com/ptxsort/ptxsort/tools/gen-ptx as a tool in go.mod, write one of
//
//	//go:generate go tool gen-ptx scale.cu
//	//go:generate go tool gen-ptx -compare byScore
//
// in a package and run go generate. That needs nvcc; building and running the
// result does not. Run gen-ptx -help for the flags, and see docs/kernels.md and
// docs/comparators.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
)

const usage = `usage: gen-ptx [flags] FILE.cu
       gen-ptx [flags] -compare FUNC

Writes kernel images and Go code into the package in the current folder.
Flags in the variable GENPTX_FLAGS are read first, for use with go generate.

`

// options are the flags that apply to any source.
type options struct {
	includes []string // folders
	cubins   []int    // the capabilities to build for; nil means all
	force    bool     // ignore cached compiler output
}

func main() {
	err := run(append(strings.Fields(os.Getenv("GENPTX_FLAGS")), os.Args[1:]...), os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "gen-ptx:", err)
		os.Exit(1)
	}
}

func run(args []string, help io.Writer) error {
	j := job{dir: "."}
	flags := flag.NewFlagSet("gen-ptx", flag.ContinueOnError)
	comparator := flags.String("compare", "", "turn the Go comparator `FUNC` into an order for package merge")
	flags.StringVar(&j.name, "name", "", "begin Go names with `NAME`; a capital exports them (default: the file's name)")
	flags.Func("each", "build one family for each value in `MACRO=1,2,...`", j.parseEach)
	flags.Func("I", "also look for headers in `FOLDER` (repeatable)", func(dir string) error {
		j.includes = append(j.includes, dir)
		return nil
	})
	flags.Func("arch", "build the PTX and only the cubins in `LIST`, such as 80,90", j.parseArch)
	flags.BoolVar(&j.force, "force", false, "compile everything again, ignoring the cache")
	flags.BoolVar(&j.builtin, "builtin", false, "write ptxsort's own kernels (only in its ptx folder)")
	flags.SetOutput(io.Discard)

	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		_, err := io.WriteString(help, usage)
		flags.SetOutput(help)
		flags.PrintDefaults()
		return err
	case err != nil:
		return fmt.Errorf("%w (see gen-ptx -help)", err)
	case *comparator != "" && (flags.NArg() > 0 || j.name != "" || j.macro != "" || j.builtin):
		return errors.New("-compare takes no file, -name, -each or -builtin")
	case *comparator != "":
		return compare(*comparator, j.options)
	case flags.NArg() != 1:
		return errors.New("give one .cu file, after the flags, or -compare FUNC (see gen-ptx -help)")
	}
	j.source = flags.Arg(0)
	return generate(j)
}
