package manifest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Sum records the content of one file that went into a generated Go file, or
// was written with it. The Go file ends in a comment that lists them, so that a
// test can tell stale images without a compiler.
type Sum struct {
	Path   string // with slashes, relative to the Go file; or HeaderPrefix and a path in ptx.Headers
	Digest string
}

// HeaderPrefix marks a header that came with gen-ptx.
const HeaderPrefix = "<ptxsort>/"

// SumOf returns the sum of a source, whichever line endings or byte order mark it was saved
// with, or of an image (by its path, a ".zst") after decompression.
func SumOf(path string, content []byte) Sum {
	if !strings.HasSuffix(path, ".zst") {
		content = bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	}
	return Sum{path, Digest(content)}
}

// Digest returns a short hash, meant to catch mistakes rather than forgery.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}

// String returns the sum's line of comment.
func (s Sum) String() string { return fmt.Sprintf("//\t%s %q", s.Digest, s.Path) }

// ReadSums returns the sums that a generated Go file lists.
func ReadSums(goSource []byte) []Sum {
	var sums []Sum
	for _, m := range regexp.MustCompile(`(?m)^//\t([0-9a-f]{16}) (".*")\r?$`).FindAllSubmatch(goSource, -1) {
		if path, err := strconv.Unquote(string(m[2])); err == nil {
			sums = append(sums, Sum{path, string(m[1])})
		}
	}
	return sums
}
