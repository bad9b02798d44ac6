//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define PREFETCH(load, width)    \
	MOVQ       base+0(FP), AX    \
	MOVQ       size+8(FP), BX    \
	MOVQ       index+16(FP), SI  \
	MOVQ       $const_batch, CX  \
next:                            \
	load       (SI), DX          \
	IMULQ      BX, DX            \
	PREFETCHT1 (AX)(DX*1)        \
	ADDQ       $width, SI        \
	DECQ       CX                \
	JNZ        next              \
	RET

TEXT ·prefetch32(SB), NOSPLIT, $0-24
	PREFETCH(MOVL, 4)

TEXT ·prefetch64(SB), NOSPLIT, $0-24
	PREFETCH(MOVQ, 8)
