//go:build !nocuda && !android && (linux || windows) && (amd64 || arm64)

package ptx

import "embed"

//go:embed images
var images embed.FS
