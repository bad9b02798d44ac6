//go:build nocuda || android || !(linux || windows) || !(amd64 || arm64)

package ptx

import "embed"

// images is empty in this build, which cannot use a GPU.
var images embed.FS
