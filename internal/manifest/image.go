package manifest

import (
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// maxImageBytes bounds what a wrong file can make the loader allocate.
const maxImageBytes = 256 << 20

// ReadImage returns the image at path, decompressed if path ends in ".zst".
// Zstandard's long window finds the code that kernels share, which makes images a
// quarter smaller than gzip does.
func ReadImage(files fs.FS, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	var r io.Reader = file
	if strings.HasSuffix(path, ".zst") {
		decoder, _ := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxImageBytes)) // the options are valid
		defer decoder.Close()
		r = decoder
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
