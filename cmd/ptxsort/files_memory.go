package main

import (
	"os"

	"github.com/ptxsort/ptxsort/internal/budget"
)

// codeBytes is the resident memory that the program's code takes.
const codeBytes = 64 << 20

// expectedBytes guesses how far the heap will grow.
func expectedBytes(inputs []string) (bytes int) {
	const expansion = 4 // of compressed rows, with the scratch of a sort
	for _, name := range inputs {
		if info, err := os.Stat(name); err == nil {
			bytes += expansion * int(info.Size())
		}
		entries, _ := os.ReadDir(name) // none, unless it is a folder
		for _, e := range entries {
			if info, err := e.Info(); err == nil {
				bytes += expansion * int(info.Size())
			}
		}
	}
	return min(bytes, budget.Default())
}
