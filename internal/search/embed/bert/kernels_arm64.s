//go:build !purego

// Each function does what its portable twin in kernels.go does. A row or a quad
// is four V registers.

#include "go_asm.h"
#include "textflag.h"

// Go's assembler lacks these instructions. They take the numbers of registers
// that hold four 32-bit values, the destination last.
#define ENCODE(op, m, n, d) WORD $((op) | (m)<<16 | (n)<<5 | (d))
#define VSDOT(m, i, n, d) ENCODE(0x4F80E000 | ((i)&1)<<21 | ((i)>>1)<<11, m, n, d)
#define VFADD(m, n, d) ENCODE(0x4E20D400, m, n, d)
#define VFSUB(m, n, d) ENCODE(0x4EA0D400, m, n, d)
#define VFMUL(m, n, d) ENCODE(0x6E20DC00, m, n, d)
#define VFDIV(m, n, d) ENCODE(0x6E20FC00, m, n, d)
#define VFMIN(m, n, d) ENCODE(0x4EA0F400, m, n, d)
#define VFMAX(m, n, d) ENCODE(0x4E20F400, m, n, d)
#define VSCVTF(n, d) ENCODE(0x4E21D800, 0, n, d)
#define VFCVTNS(n, d) ENCODE(0x4E21A800, 0, n, d)

#define CLEAR(a, b, c, d) \
	VMOVI $0, a.B16; \
	VMOVI $0, b.B16; \
	VMOVI $0, c.B16; \
	VMOVI $0, d.B16

// ROW adds lane i of V20 times the quad in V16 to V19 to the four registers from first on.
#define ROW(i, first) \
	VSDOT(20, i, 16, first);   \
	VSDOT(20, i, 17, first+1); \
	VSDOT(20, i, 18, first+2); \
	VSDOT(20, i, 19, first+3)

// FINISH_QUARTER has left's bias and scales in V28 to V31.
#define FINISH_QUARTER(n, dots, step, rounded, exact) \
	VSCVTF(n, n);                      \
	VFMUL(step, n, n);                 \
	VFMUL(29, n, n);                   \
	VFADD(28, n, n);                   \
	VFMLS rounded.S4, V30.S4, dots.S4; \
	VFMLA exact.S4, V31.S4, dots.S4

// FINISH has right's scales in V16 to V27. first is the number of a.
#define FINISH(first, a, b, c, d) \
	VLD1R.P 4(R1), [V28.S4];                  \
	VLD1R.P 4(R2), [V29.S4];                  \
	VLD1R.P 4(R3), [V30.S4];                  \
	VLD1R.P 4(R4), [V31.S4];                  \
	FINISH_QUARTER(first, a, 16, V20, V24);   \
	FINISH_QUARTER(first+1, b, 17, V21, V25); \
	FINISH_QUARTER(first+2, c, 18, V22, V26); \
	FINISH_QUARTER(first+3, d, 19, V23, V27); \
	VST1.P  [a.S4, b.S4, c.S4, d.S4], 64(R0)

// Four of left's lanes are done at a time. R5 is their offset.
TEXT ·productNEON(SB), NOSPLIT, $0-80
	MOVD out+0(FP), R0
	MOVD bias+8(FP), R1
	MOVD ls+16(FP), R2
	ADD  $scales_rounded, R2, R3
	ADD  $scales_exact, R2, R4
	MOVD $0, R5

lanes:
	MOVD left_base+32(FP), R6
	ADD  R5, R6
	MOVD left_len+40(FP), R7
	MOVD right_base+56(FP), R8
	CLEAR(V0, V1, V2, V3)
	CLEAR(V4, V5, V6, V7)
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)

loop:
	VLD1.P  64(R8), [V16.S4, V17.S4, V18.S4, V19.S4]
	FMOVQ.P 64(R6), F20
	ROW(0, 0)
	ROW(1, 4)
	ROW(2, 8)
	ROW(3, 12)
	SUBS    $1, R7
	BGT     loop

	MOVD   rs+24(FP), R8
	VLD1.P 64(R8), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1.P 64(R8), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD1   (R8), [V24.S4, V25.S4, V26.S4, V27.S4]
	FINISH(0, V0, V1, V2, V3)
	FINISH(4, V4, V5, V6, V7)
	FINISH(8, V8, V9, V10, V11)
	FINISH(12, V12, V13, V14, V15)
	ADD    $16, R5
	CMP    $64, R5
	BLT    lanes
	RET

#define FOUR_ROWS(from) \
	FMOVQ.P 64(from), F4; \
	FMOVQ.P 64(from), F5; \
	FMOVQ.P 64(from), F6; \
	FMOVQ.P 64(from), F7

// FOLD combines the four rows in V4 to V7 with total.
#define FOLD(op, total) \
	op(4, 5, 8); \
	op(6, 7, 9); \
	op(8, 9, 8); \
	op(8, total, total)

// STEPS replaces a value by its number of steps from the lowest, which is in V0.
#define STEPS(n) \
	VFSUB(0, n, n); \
	VFMUL(3, n, n); \
	VFCVTNS(n, n)

// Four lanes are done at a time. R5 is their offset.
TEXT ·roundNEON(SB), NOSPLIT, $0-72
	MOVD  s+0(FP), R0
	MOVW  r_lowest+60(FP), R1
	VDUP  R1, V11.B16
	LSL   $2, R1                  // of a quad's four numbers
	VDUP  R1, V10.S4
	FMOVS perRoot+68(FP), F12
	VDUP  V12.S[0], V12.S4
	FMOVS r_leastSpan+64(FP), F13
	VDUP  V13.S[0], V13.S4
	FMOVS r_steps+56(FP), F14
	VDUP  V14.S[0], V14.S4
	FMOVS $1.0, F15
	VDUP  V15.S[0], V15.S4
	MOVD  $0, R5

lanes:
	MOVD  x_base+32(FP), R1
	ADD   R5, R1
	MOVD  R1, R2
	MOVD  quads_len+16(FP), R3
	FMOVQ (R1), F0
	FMOVQ (R1), F1
	VMOVI $0, V2.B16

span:
	FOUR_ROWS(R1)
	FOLD(VFMIN, 0)
	FOLD(VFMAX, 1)
	FOLD(VFADD, 2)
	SUBS $1, R3
	BGT  span

	VFMUL(12, 2, 2)
	FMOVQ F2, scales_exact(R0)
	VFSUB(0, 1, 1)
	VFMAX(13, 1, 1)
	VFDIV(14, 1, 1)
	FMOVQ F1, scales_step(R0)
	VFDIV(1, 15, 3)
	VMOVI $0, V2.B16
	MOVD  quads_base+8(FP), R1
	ADD   R5, R1
	MOVD  quads_len+16(FP), R3

pack:
	FOUR_ROWS(R2)
	STEPS(4)
	STEPS(5)
	STEPS(6)
	STEPS(7)
	VADD    V4.S4, V5.S4, V8.S4
	VADD    V6.S4, V7.S4, V9.S4
	VADD    V8.S4, V9.S4, V8.S4
	VADD    V10.S4, V8.S4, V8.S4
	VADD    V8.S4, V2.S4, V2.S4
	VSLI    $8, V5.S4, V4.S4
	VSLI    $16, V6.S4, V4.S4
	VSLI    $24, V7.S4, V4.S4
	VADD    V11.B16, V4.B16, V4.B16
	FMOVQ.P F4, 64(R1)
	SUBS    $1, R3
	BGT     pack

	VSCVTF(2, 2)
	VFMUL(1, 2, 2)
	VFMUL(12, 2, 2)
	FMOVQ F2, scales_rounded(R0)
	ADD   $16, R0
	ADD   $16, R5
	CMP   $64, R5
	BLT   lanes
	RET
