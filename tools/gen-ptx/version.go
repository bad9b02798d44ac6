package main

import (
	"context"
	"regexp"
)

// ptxVersions lists the versions of PTX, each with the first CUDA whose driver reads
// it. They begin at the oldest driver that the library supports.
var ptxVersions = []struct {
	version string
	cuda    int
}{
	{"8.0", 12000}, {"8.1", 12010}, {"8.2", 12020}, {"8.3", 12030}, {"8.4", 12040},
	{"8.5", 12050}, {"8.6", 12070}, {"8.7", 12080}, {"8.8", 12090}, {"9.0", 13000},
}

var (
	versionDirective = regexp.MustCompile(`(?m)^\.version \S+`)
	// This pragma only says which bytes of a load are used, yet it needs PTX 8.3.
	usedBytesHint = regexp.MustCompile(`(?m)^[ \t]*\.pragma "used_bytes_mask [^"]*";\r?\n`)
)

// backdate returns PTX in the oldest version that ptxas accepts for it, and the CUDA
// that a driver then needs. nvcc writes its own version, whatever the code uses.
func (c *nvcc) backdate(ctx context.Context, text []byte, capability int) (_ []byte, cuda int) {
	plain := usedBytesHint.ReplaceAll(text, nil)
	for _, v := range ptxVersions {
		if v.cuda >= c.cuda {
			break
		}
		older := versionDirective.ReplaceAll(plain, []byte(".version "+v.version))
		if _, err := c.assemble(ctx, older, capability, "-w", "-Xptxas=-O0"); err == nil {
			return older, v.cuda
		}
	}
	return text, c.cuda
}
