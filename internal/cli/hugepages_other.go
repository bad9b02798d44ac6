//go:build !linux

package cli

// AdviseHugePages does nothing but on Linux.
func AdviseHugePages(int) {}
