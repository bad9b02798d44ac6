//go:build !nocuda && !android && (linux || windows) && (amd64 || arm64)

package ptx

import "embed"

// Images holds the library's Zstandard-compressed cubins and PTX, in the folder
// "images". It is empty with the build tag nocuda, and on platforms without CUDA.
// It is for the library's own loader: its files differ from version to version.
//
//go:embed images
var Images embed.FS
