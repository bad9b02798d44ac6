package ptx_test

import (
	"fmt"
	"io/fs"
	"log"

	"github.com/ptxsort/ptxsort/ptx"
)

// os.CopyFS writes the headers out, for an editor or a build without gen-ptx.
func ExampleHeaders() {
	header, err := fs.Stat(ptx.Headers(), "sort.cuh")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(header.Name())
	// Output: sort.cuh
}
