//go:build !purego

// Each function does what its portable twin in kernels.go does. A row or a quad
// is 64 bytes: one Z register, or two Y registers.

#include "go_asm.h"
#include "textflag.h"

#define ROW_Z(i, dots) \
	VPBROADCASTD (i*4)(AX), Z17; \
	VPDPBUSD     Z16, Z17, dots

#define FINISH_Z(i, dots) \
	VCVTDQ2PS         dots, dots;                         \
	VMULPS            Z16, dots, dots;                    \
	VBROADCASTSS      (i*4)(R8), Z19;                     \
	VFMADD231PS.BCST  (scales_step+i*4)(R9), dots, Z19;   \
	VFNMADD231PS.BCST (scales_rounded+i*4)(R9), Z17, Z19; \
	VFMADD231PS.BCST  (scales_exact+i*4)(R9), Z18, Z19;   \
	VMOVUPS           Z19, (i*64)(DI)

TEXT ·productAVX512VNNI(SB), NOSPLIT, $0-80
	MOVQ left_base+32(FP), AX
	MOVQ left_len+40(FP), CX
	MOVQ right_base+56(FP), SI
	VPXORD Z0, Z0, Z0
	VPXORD Z1, Z1, Z1
	VPXORD Z2, Z2, Z2
	VPXORD Z3, Z3, Z3
	VPXORD Z4, Z4, Z4
	VPXORD Z5, Z5, Z5
	VPXORD Z6, Z6, Z6
	VPXORD Z7, Z7, Z7
	VPXORD Z8, Z8, Z8
	VPXORD Z9, Z9, Z9
	VPXORD Z10, Z10, Z10
	VPXORD Z11, Z11, Z11
	VPXORD Z12, Z12, Z12
	VPXORD Z13, Z13, Z13
	VPXORD Z14, Z14, Z14
	VPXORD Z15, Z15, Z15

loop:
	VMOVDQU32 (SI), Z16
	ROW_Z(0, Z0)
	ROW_Z(1, Z1)
	ROW_Z(2, Z2)
	ROW_Z(3, Z3)
	ROW_Z(4, Z4)
	ROW_Z(5, Z5)
	ROW_Z(6, Z6)
	ROW_Z(7, Z7)
	ROW_Z(8, Z8)
	ROW_Z(9, Z9)
	ROW_Z(10, Z10)
	ROW_Z(11, Z11)
	ROW_Z(12, Z12)
	ROW_Z(13, Z13)
	ROW_Z(14, Z14)
	ROW_Z(15, Z15)
	ADDQ $64, AX
	ADDQ $64, SI
	DECQ CX
	JG   loop

	MOVQ    out+0(FP), DI
	MOVQ    bias+8(FP), R8
	MOVQ    ls+16(FP), R9
	MOVQ    rs+24(FP), R10
	VMOVUPS scales_step(R10), Z16
	VMOVUPS scales_rounded(R10), Z17
	VMOVUPS scales_exact(R10), Z18
	FINISH_Z(0, Z0)
	FINISH_Z(1, Z1)
	FINISH_Z(2, Z2)
	FINISH_Z(3, Z3)
	FINISH_Z(4, Z4)
	FINISH_Z(5, Z5)
	FINISH_Z(6, Z6)
	FINISH_Z(7, Z7)
	FINISH_Z(8, Z8)
	FINISH_Z(9, Z9)
	FINISH_Z(10, Z10)
	FINISH_Z(11, Z11)
	FINISH_Z(12, Z12)
	FINISH_Z(13, Z13)
	FINISH_Z(14, Z14)
	FINISH_Z(15, Z15)
	VZEROUPPER
	RET

// ROW_AVX2 relies on the left side's seven bits: with eight, VPMADDUBSW would saturate.
#define ROW_AVX2(i, low, high) \
	VPBROADCASTD (i*4)(AX), Y10; \
	VPMADDUBSW   Y8, Y10, Y11;   \
	VPMADDUBSW   Y9, Y10, Y12;   \
	VPMADDWD     Y13, Y11, Y11;  \
	VPMADDWD     Y13, Y12, Y12;  \
	VPADDD       Y11, low, low;  \
	VPADDD       Y12, high, high

#define FINISH_HALF(i, half, dots) \
	VCVTDQ2PS    dots, dots;                            \
	VMULPS       (scales_step+half)(R10), dots, dots;   \
	VFMADD213PS  Y8, Y9, dots;                          \
	VFNMADD231PS (scales_rounded+half)(R10), Y10, dots; \
	VFMADD231PS  (scales_exact+half)(R10), Y11, dots;   \
	VMOVUPS      dots, (i*64+half)(DI)

#define FINISH_Y(i, low, high) \
	VBROADCASTSS (i*4)(R8)(DX*1), Y8;                 \
	VBROADCASTSS (scales_step+i*4)(R9)(DX*1), Y9;     \
	VBROADCASTSS (scales_rounded+i*4)(R9)(DX*1), Y10; \
	VBROADCASTSS (scales_exact+i*4)(R9)(DX*1), Y11;   \
	FINISH_HALF(i, 0, low);                           \
	FINISH_HALF(i, 32, high)

// PRODUCT_Y does four of left's lanes at a time, since there are only sixteen registers.
// DX is their offset. ROWS adds their products with the quad in Y8 and Y9 to Y0 to Y7.
#define PRODUCT_Y(ROWS) \
	MOVQ out+0(FP), DI;         \
	MOVQ bias+8(FP), R8;        \
	MOVQ ls+16(FP), R9;         \
	MOVQ rs+24(FP), R10;        \
	XORQ DX, DX;                \
lanes:                          \
	MOVQ left_base+32(FP), AX;  \
	ADDQ DX, AX;                \
	MOVQ left_len+40(FP), CX;   \
	MOVQ right_base+56(FP), SI; \
	VPXOR Y0, Y0, Y0;           \
	VPXOR Y1, Y1, Y1;           \
	VPXOR Y2, Y2, Y2;           \
	VPXOR Y3, Y3, Y3;           \
	VPXOR Y4, Y4, Y4;           \
	VPXOR Y5, Y5, Y5;           \
	VPXOR Y6, Y6, Y6;           \
	VPXOR Y7, Y7, Y7;           \
loop:                           \
	VMOVDQU (SI), Y8;           \
	VMOVDQU 32(SI), Y9;         \
	ROWS;                       \
	ADDQ $64, AX;               \
	ADDQ $64, SI;               \
	DECQ CX;                    \
	JG loop;                    \
	FINISH_Y(0, Y0, Y1);        \
	FINISH_Y(1, Y2, Y3);        \
	FINISH_Y(2, Y4, Y5);        \
	FINISH_Y(3, Y6, Y7);        \
	ADDQ $256, DI;              \
	ADDQ $16, DX;               \
	CMPQ DX, $64;               \
	JB lanes;                   \
	VZEROUPPER

TEXT ·productAVX2(SB), NOSPLIT, $0-80
	VPCMPEQW Y13, Y13, Y13
	VPSRLW   $15, Y13, Y13 // ones
	PRODUCT_Y(ROW_AVX2(0, Y0, Y1); ROW_AVX2(1, Y2, Y3); ROW_AVX2(2, Y4, Y5); ROW_AVX2(3, Y6, Y7))
	RET

// DOT is VPDPBUSD of Y10 and Y(8+half) into Y(n), encoded for processors
// without AVX-512. Go's assembler has only the other encoding.
#define DOT(half, n) LONG $0x502DC2C4; BYTE $(0xC0 | (n)<<3 | half)

#define ROW_VNNI(i) \
	VPBROADCASTD (i*4)(AX), Y10; \
	DOT(0, 2*i);                 \
	DOT(1, 2*i+1)

TEXT ·productAVXVNNI(SB), NOSPLIT, $0-80
	PRODUCT_Y(ROW_VNNI(0); ROW_VNNI(1); ROW_VNNI(2); ROW_VNNI(3))
	RET

// FOLD combines the four rows in Y4 to Y7 with total.
#define FOLD(op, total) \
	op Y4, Y5, Y8; \
	op Y6, Y7, Y9; \
	op Y8, Y9, Y8; \
	op Y8, total, total

// STEPS sets n to the number of steps from the lowest value, in Y0, to the one at.
#define STEPS(at, n) \
	VSUBPS    at, Y0, n; \
	VMULPS    Y3, n, n;  \
	VCVTPS2DQ n, n

// Eight lanes are done at a time. DX is their offset.
TEXT ·roundAVX2(SB), NOSPLIT, $0-72
	MOVQ         s+0(FP), R8
	MOVL         r_lowest+60(FP), AX
	VMOVD        AX, X10
	VPBROADCASTD X10, Y10
	VPBROADCASTB X10, Y11
	VPSLLD       $2, Y10, Y10         // of a quad's four numbers
	VBROADCASTSS perRoot+68(FP), Y12
	XORQ         DX, DX

lanes:
	MOVQ    x_base+32(FP), BX
	ADDQ    DX, BX
	MOVQ    BX, SI
	MOVQ    quads_len+16(FP), CX
	VMOVUPS (SI), Y0
	VMOVUPS (SI), Y1
	VXORPS  Y2, Y2, Y2

span:
	VMOVUPS (SI), Y4
	VMOVUPS 64(SI), Y5
	VMOVUPS 128(SI), Y6
	VMOVUPS 192(SI), Y7
	FOLD(VMINPS, Y0)
	FOLD(VMAXPS, Y1)
	FOLD(VADDPS, Y2)
	ADDQ    $256, SI
	DECQ    CX
	JG      span

	VMULPS       Y12, Y2, Y2
	VMOVUPS      Y2, scales_exact(R8)(DX*1)
	VSUBPS       Y0, Y1, Y1
	VBROADCASTSS r_leastSpan+64(FP), Y4
	VMAXPS       Y4, Y1, Y1
	VBROADCASTSS r_steps+56(FP), Y4
	VDIVPS       Y4, Y1, Y1
	VMOVUPS      Y1, scales_step(R8)(DX*1)
	VPCMPEQD     Y3, Y3, Y3
	VCVTDQ2PS    Y3, Y3
	VDIVPS       Y1, Y3, Y3                 // -1/step, since STEPS subtracts the other way round
	VPXOR        Y2, Y2, Y2
	MOVQ         quads_base+8(FP), DI
	MOVQ         quads_len+16(FP), CX

pack:
	STEPS((BX), Y4)
	STEPS(64(BX), Y5)
	STEPS(128(BX), Y6)
	STEPS(192(BX), Y7)
	FOLD(VPADDD, Y2)
	VPADDD  Y10, Y2, Y2
	VPSLLD  $8, Y5, Y5
	VPSLLD  $16, Y6, Y6
	VPSLLD  $24, Y7, Y7
	VPOR    Y4, Y5, Y5
	VPOR    Y6, Y7, Y7
	VPOR    Y5, Y7, Y7
	VPADDB  Y11, Y7, Y7
	VMOVDQU Y7, (DI)(DX*1)
	ADDQ    $256, BX
	ADDQ    $64, DI
	DECQ    CX
	JG      pack

	VCVTDQ2PS Y2, Y2
	VMULPS    Y1, Y2, Y2
	VMULPS    Y12, Y2, Y2
	VMOVUPS   Y2, scales_rounded(R8)(DX*1)
	ADDQ      $32, DX
	CMPQ      DX, $64
	JB        lanes
	VZEROUPPER
	RET

// POLYNOMIAL loads six coefficients into Y8 to Y13.
#define POLYNOMIAL(from) \
	VBROADCASTSS (from), Y8;    \
	VBROADCASTSS 4(from), Y9;   \
	VBROADCASTSS 8(from), Y10;  \
	VBROADCASTSS 12(from), Y11; \
	VBROADCASTSS 16(from), Y12; \
	VBROADCASTSS 20(from), Y13

// HORNER finishes a polynomial of x, from the coefficient in Y12 down, and
// raises it to the 16th power.
#define HORNER(x, p) \
	VFMADD213PS Y12, x, p; \
	VFMADD213PS Y11, x, p; \
	VFMADD213PS Y10, x, p; \
	VFMADD213PS Y9, x, p;  \
	VFMADD213PS Y8, x, p;  \
	VMULPS      p, p, p;   \
	VMULPS      p, p, p;   \
	VMULPS      p, p, p;   \
	VMULPS      p, p, p

TEXT ·geluAVX2(SB), NOSPLIT, $0-36
	MOVQ         x_base+0(FP), DI
	MOVQ         x_len+8(FP), CX
	ADDQ         CX, CX
	MOVQ         polynomial+24(FP), AX
	POLYNOMIAL(AX)
	VBROADCASTSS 24(AX), Y14
	VBROADCASTSS limit+32(FP), Y7
	VPCMPEQD     Y6, Y6, Y6
	VPSRLD       $1, Y6, Y6       // all but the sign
	VADDPS       Y8, Y8, Y5
	VDIVPS       Y5, Y8, Y5       // one half

loop:
	VMOVUPS     (DI), Y0
	VANDPS      Y6, Y0, Y1
	VADDPS      Y1, Y0, Y0
	VMINPS      Y7, Y1, Y1
	VMOVAPS     Y14, Y2
	VFMADD213PS Y13, Y1, Y2
	HORNER(Y1, Y2)
	VDIVPS      Y2, Y1, Y1
	VSUBPS      Y1, Y0, Y0
	VMULPS      Y5, Y0, Y0
	VMOVUPS     Y0, (DI)
	ADDQ        $32, DI
	DECQ        CX
	JG          loop
	VZEROUPPER
	RET

// EXP replaces the eight numbers at by the exponential of their distance from
// highest, and adds that to sum.
#define EXP(at, highest, sum) \
	VMOVUPS at, Y4;          \
	VSUBPS  highest, Y4, Y4; \
	VMAXPS  Y4, Y7, Y4;      \
	VMOVAPS Y13, Y5;         \
	HORNER(Y4, Y5);          \
	VMULPS  Y5, Y5, Y5;      \
	VADDPS  Y5, sum, sum;    \
	VMOVUPS Y5, at

TEXT ·softmaxAVX2(SB), NOSPLIT, $0-36
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	SHLQ         $6, CX
	ADDQ         SI, CX
	MOVQ         polynomial+24(FP), AX
	POLYNOMIAL(AX)
	VBROADCASTSS limit+32(FP), Y7
	VMOVUPS      (SI), Y0
	VMOVUPS      32(SI), Y1
	MOVQ         SI, DI

highest:
	VMAXPS (DI), Y0, Y0
	VMAXPS 32(DI), Y1, Y1
	ADDQ   $64, DI
	CMPQ   DI, CX
	JB     highest

	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	MOVQ   SI, DI

exponentials:
	EXP((DI), Y0, Y2)
	EXP(32(DI), Y1, Y3)
	ADDQ $64, DI
	CMPQ DI, CX
	JB   exponentials

	VDIVPS Y2, Y8, Y2
	VDIVPS Y3, Y8, Y3

scale:
	VMULPS  (SI), Y2, Y0
	VMULPS  32(SI), Y3, Y1
	VMOVUPS Y0, (SI)
	VMOVUPS Y1, 32(SI)
	ADDQ    $64, SI
	CMPQ    SI, CX
	JB      scale
	VZEROUPPER
	RET

#define ADD_CHANGE(offset, mean) \
	VMOVUPS offset(DI)(AX*1), Y4;     \
	VADDPS  offset(SI)(AX*1), Y4, Y4; \
	VMOVUPS Y4, offset(DI)(AX*1);     \
	VADDPS  Y4, mean, mean

#define CENTRE(offset, mean, squares) \
	VMOVUPS     offset(DI)(AX*1), Y4; \
	VSUBPS      mean, Y4, Y4;         \
	VMOVUPS     Y4, offset(DI)(AX*1); \
	VFMADD231PS Y4, Y4, squares

#define NORMALISE(offset, scale) \
	VMULPS      offset(DI)(AX*1), scale, Y4; \
	VFMADD213PS Y6, Y5, Y4;                  \
	VMOVUPS     Y4, offset(DI)(AX*1)

TEXT ·addNormAVX2(SB), NOSPLIT, $0-104
	MOVQ         x_base+0(FP), DI
	MOVQ         x_len+8(FP), CX
	SHLQ         $6, CX
	MOVQ         change_base+24(FP), SI
	MOVQ         weight_base+48(FP), R8
	MOVQ         bias_base+72(FP), R9
	VBROADCASTSS share+96(FP), Y8
	VBROADCASTSS epsilon+100(FP), Y9
	VXORPS       Y0, Y0, Y0
	VXORPS       Y1, Y1, Y1
	VXORPS       Y2, Y2, Y2
	VXORPS       Y3, Y3, Y3
	XORQ         AX, AX

add:
	ADD_CHANGE(0, Y0)
	ADD_CHANGE(32, Y1)
	ADDQ $64, AX
	CMPQ AX, CX
	JB   add

	VMULPS Y8, Y0, Y0
	VMULPS Y8, Y1, Y1
	XORQ   AX, AX

centre:
	CENTRE(0, Y0, Y2)
	CENTRE(32, Y1, Y3)
	ADDQ $64, AX
	CMPQ AX, CX
	JB   centre

	VFMADD213PS Y9, Y8, Y2
	VFMADD213PS Y9, Y8, Y3
	VSQRTPS     Y2, Y2
	VSQRTPS     Y3, Y3
	VDIVPS      Y8, Y8, Y8 // one
	VDIVPS      Y2, Y8, Y2
	VDIVPS      Y3, Y8, Y3
	XORQ        AX, AX

normalise:
	VBROADCASTSS (R8), Y5
	VBROADCASTSS (R9), Y6
	NORMALISE(0, Y2)
	NORMALISE(32, Y3)
	ADDQ         $4, R8
	ADDQ         $4, R9
	ADDQ         $64, AX
	CMPQ         AX, CX
	JB           normalise
	VZEROUPPER
	RET
