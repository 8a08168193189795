//go:build !purego

#include "textflag.h"

// A row is four V registers.
#define BIAS(a, b, c, d) \
	VLD1R.P 4(R2), [a.S4]; \
	VMOV    a.B16, b.B16;  \
	VMOV    a.B16, c.B16;  \
	VMOV    a.B16, d.B16

#define WEIGHT(from, w, a, b, c, d) \
	VLD1R.P 4(from), [w.S4];    \
	VFMLA   w.S4, V16.S4, a.S4; \
	VFMLA   w.S4, V17.S4, b.S4; \
	VFMLA   w.S4, V18.S4, c.S4; \
	VFMLA   w.S4, V19.S4, d.S4

// blockNEON does what blockPortable does, four rows at a time.
TEXT ·blockNEON(SB), NOSPLIT, $0-128
	MOVD out_base+0(FP), R0
	MOVD weights_base+24(FP), R1
	MOVD bias_base+48(FP), R2
	MOVD stride+96(FP), R3
	MOVD $2, R4

rows:
	MOVD R1, R5
	ADD  R3<<2, R5, R6
	ADD  R3<<2, R6, R7
	ADD  R3<<2, R7, R8
	ADD  R3<<2, R8, R1
	BIAS(V0, V1, V2, V3)
	BIAS(V4, V5, V6, V7)
	BIAS(V8, V9, V10, V11)
	BIAS(V12, V13, V14, V15)
	MOVD in_base+72(FP), R9
	MOVD depth+104(FP), R10

loop:
	VLD1.P 64(R9), [V16.S4, V17.S4, V18.S4, V19.S4]
	WEIGHT(R5, V20, V0, V1, V2, V3)
	WEIGHT(R6, V21, V4, V5, V6, V7)
	WEIGHT(R7, V22, V8, V9, V10, V11)
	WEIGHT(R8, V23, V12, V13, V14, V15)
	SUBS   $1, R10
	BGT    loop

	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R0)
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], 64(R0)
	SUBS   $1, R4
	BGT    rows
	RET
