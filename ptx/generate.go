package ptx

//go:generate go run ../tools/gen-ptx -builtin -each KEY_BITS=8,16,32,64 radix.cu
//go:generate go run ../tools/gen-ptx -builtin -each KEY_BITS=8,16 count.cu
//go:generate go run ../tools/gen-ptx -builtin gather.cu
//go:generate go run ../tools/gen-ptx -builtin -each KEY_BITS=8,16,32,64 merge.cu
//go:generate go run ../tools/gen-ptx -builtin -each KEY_BITS=32,64 segments.cu
//go:generate go run ../tools/gen-ptx -builtin segments_medium.cu
//go:generate go run ../tools/gen-ptx -builtin -each KEY_BITS=32,64 topk.cu
//go:generate go run ../tools/gen-ptx -builtin columns.cu
//go:generate go run ../tools/gen-ptx -builtin -each KEY_BITS=8,16,32,64 select.cu
//go:generate go run ../tools/gen-ptx -builtin -each KEY_BITS=8,16,32,64 sorted.cu
//go:generate go run ../tools/gen-ptx -builtin -each VALUE_BITS=8,16,32,64 reduce.cu
