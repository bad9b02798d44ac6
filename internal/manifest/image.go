package manifest

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// maxImageBytes bounds what a wrong file can make the loader allocate.
const maxImageBytes = 256 << 20

// ReadImage returns the image at path, decompressed if path ends in ".gz".
func ReadImage(files fs.FS, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	var r io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if r, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	image, err := io.ReadAll(io.LimitReader(r, maxImageBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(image) > maxImageBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxImageBytes>>20)
	}
	return image, nil
}
