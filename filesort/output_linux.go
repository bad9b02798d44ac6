package filesort

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed opens a file in dir that vanishes with the process, however that ends,
// unless link gives it a name. It returns nil if the file system has no such files.
func createUnnamed(dir string, perm fs.FileMode) (file *os.File, link func(path string) error) {
	file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil {
		return nil, nil
	}
	self := fmt.Sprint("/proc/self/fd/", file.Fd())
	if _, err := os.Stat(self); err != nil { // without /proc, linking takes a privilege
		file.Close()
		return nil, nil
	}
	return file, func(path string) error {
		return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}
}
