//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func vectorPaths() (paths []Path) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasPOPCNT {
		return nil
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		paths = append(paths, avx512)
	}
	return append(paths, avx2)
}

// A leaf is the greatest of the heights that gen-simd has for the target, in keys.
var (
	avx512 = Path{"avx512", [9]*kernels{
		4: {
			lanes: 16, leaf: 32 * 16, network: networkAVX512x32, split: splitAVX512x32,
			span: spanAVX512x32, toRanks: toRanksAVX512x32, toKeys: toKeysAVX512x32,
			descent: descentAVX512x32, find: findAVX512x32, special: specialAVX512x32,
			join32: join32AVX512x32, join64: join64AVX512x32,
		},
		8: {
			lanes: 8, leaf: 24 * 8, network: networkAVX512x64, split: splitAVX512x64,
			span: spanAVX512x64, toRanks: toRanksAVX512x64, toKeys: toKeysAVX512x64,
			descent: descentAVX512x64, find: findAVX512x64, special: specialAVX512x64,
			join32: join32AVX512x64, join64: join64AVX512x64,
		},
	}}
	avx2 = Path{"avx2", [9]*kernels{
		4: {
			lanes: 8, leaf: 24 * 8, network: networkAVX2x32, split: splitAVX2x32,
			span: spanAVX2x32, toRanks: toRanksAVX2x32, toKeys: toKeysAVX2x32,
			descent: descentAVX2x32, find: findAVX2x32, special: specialAVX2x32,
			join32: join32AVX2x32, join64: join64AVX2x32,
		},
		8: {
			lanes: 4, leaf: 16 * 4, network: networkAVX2x64, split: splitAVX2x64,
			span: spanAVX2x64, toRanks: toRanksAVX2x64, toKeys: toKeysAVX2x64,
			descent: descentAVX2x64, find: findAVX2x64, special: specialAVX2x64,
			join32: join32AVX2x64, join64: join64AVX2x64,
		},
	}}
)
