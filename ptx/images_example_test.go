//go:build !nocuda && !android && (linux || windows) && (amd64 || arm64)

package ptx_test

import (
	"fmt"
	"io/fs"
	"log"

	"github.com/ptxsort/ptxsort/ptx"
)

func ExampleImages() {
	names, err := fs.Glob(ptx.Images(), "images/radix32.sm_9*")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(names)
	// Output: [images/radix32.sm_90.cubin.zst]
}
