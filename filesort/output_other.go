//go:build !linux

package filesort

import (
	"io/fs"
	"os"
)

// createUnnamed returns nil: only Linux can give a name to a file that has none.
func createUnnamed(string, fs.FileMode) (file *os.File, link func(path string) error) {
	return nil, nil
}
