//go:build !purego

// Each function does what its portable twin in kernels.go does. A row is 64
// bytes: one Z register, or two Y registers.

#include "textflag.h"

// EIGHT_ROWS points AX, BX and R8 to R13 at the block's rows of weights, given
// the first in AX and the stride in DX. It leaves DX at the next block, which
// the loops fetch ahead since a short text waits for memory, not for arithmetic.
#define EIGHT_ROWS \
	LEAQ (AX)(DX*4), BX;   \
	LEAQ (BX)(DX*4), R8;   \
	LEAQ (R8)(DX*4), R9;   \
	LEAQ (R9)(DX*4), R10;  \
	LEAQ (R10)(DX*4), R11; \
	LEAQ (R11)(DX*4), R12; \
	LEAQ (R12)(DX*4), R13; \
	LEAQ (R13)(DX*4), DX

#define NEXT_FOUR_COLUMNS \
	PREFETCHT1 (DX);   \
	PREFETCHT1 64(DX); \
	ADDQ $128, DX;     \
	ADDQ $16, AX;      \
	ADDQ $16, BX;      \
	ADDQ $16, R8;      \
	ADDQ $16, R9;      \
	ADDQ $16, R10;     \
	ADDQ $16, R11;     \
	ADDQ $16, R12;     \
	ADDQ $16, R13;     \
	ADDQ $256, SI

#define LOAD_BIASES(from) \
	VBROADCASTSS (from), Z0;   \
	VBROADCASTSS 4(from), Z1;  \
	VBROADCASTSS 8(from), Z2;  \
	VBROADCASTSS 12(from), Z3; \
	VBROADCASTSS 16(from), Z4; \
	VBROADCASTSS 20(from), Z5; \
	VBROADCASTSS 24(from), Z6; \
	VBROADCASTSS 28(from), Z7

#define STORE_ROWS(to, a, b, c, d, e, f, g, h) \
	VMOVUPS a, (to);    \
	VMOVUPS b, 64(to);  \
	VMOVUPS c, 128(to); \
	VMOVUPS d, 192(to); \
	VMOVUPS e, 256(to); \
	VMOVUPS f, 320(to); \
	VMOVUPS g, 384(to); \
	VMOVUPS h, 448(to)

#define COLUMN(k) \
	VMOVUPS          (k*64)(SI), Z16;     \
	VFMADD231PS.BCST (k*4)(AX), Z16, Z0;  \
	VFMADD231PS.BCST (k*4)(BX), Z16, Z1;  \
	VFMADD231PS.BCST (k*4)(R8), Z16, Z2;  \
	VFMADD231PS.BCST (k*4)(R9), Z16, Z3;  \
	VFMADD231PS.BCST (k*4)(R10), Z16, Z4; \
	VFMADD231PS.BCST (k*4)(R11), Z16, Z5; \
	VFMADD231PS.BCST (k*4)(R12), Z16, Z6; \
	VFMADD231PS.BCST (k*4)(R13), Z16, Z7

TEXT ·blockAVX512(SB), NOSPLIT, $0-128
	MOVQ weights_base+24(FP), AX
	MOVQ stride+96(FP), DX
	EIGHT_ROWS
	MOVQ bias_base+48(FP), SI
	LOAD_BIASES(SI)
	MOVQ in_base+72(FP), SI
	MOVQ depth+104(FP), CX

loop:
	COLUMN(0)
	COLUMN(1)
	COLUMN(2)
	COLUMN(3)
	NEXT_FOUR_COLUMNS
	SUBQ $4, CX
	JG   loop

	MOVQ out_base+0(FP), DI
	STORE_ROWS(DI, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)
	VZEROUPPER
	RET

#define WEIGHT_TWICE(weight, first, second) \
	VBROADCASTSS weight, Z18;     \
	VFMADD231PS  Z18, Z16, first; \
	VFMADD231PS  Z18, Z17, second

#define COLUMN_TWICE(k) \
	VMOVUPS (k*64)(SI), Z16;           \
	VMOVUPS (k*64)(SI)(DI*1), Z17;     \
	WEIGHT_TWICE((k*4)(AX), Z0, Z8);   \
	WEIGHT_TWICE((k*4)(BX), Z1, Z9);   \
	WEIGHT_TWICE((k*4)(R8), Z2, Z10);  \
	WEIGHT_TWICE((k*4)(R9), Z3, Z11);  \
	WEIGHT_TWICE((k*4)(R10), Z4, Z12); \
	WEIGHT_TWICE((k*4)(R11), Z5, Z13); \
	WEIGHT_TWICE((k*4)(R12), Z6, Z14); \
	WEIGHT_TWICE((k*4)(R13), Z7, Z19)

TEXT ·twoBlocksAVX512(SB), NOSPLIT, $0-128
	MOVQ    weights_base+24(FP), AX
	MOVQ    stride+96(FP), DX
	EIGHT_ROWS
	MOVQ    bias_base+48(FP), SI
	LOAD_BIASES(SI)
	VMOVAPS Z0, Z8
	VMOVAPS Z1, Z9
	VMOVAPS Z2, Z10
	VMOVAPS Z3, Z11
	VMOVAPS Z4, Z12
	VMOVAPS Z5, Z13
	VMOVAPS Z6, Z14
	VMOVAPS Z7, Z19
	MOVQ    in_base+72(FP), SI
	MOVQ    inStep+120(FP), DI
	SHLQ    $6, DI
	MOVQ    depth+104(FP), CX

loop:
	COLUMN_TWICE(0)
	COLUMN_TWICE(1)
	COLUMN_TWICE(2)
	COLUMN_TWICE(3)
	NEXT_FOUR_COLUMNS
	SUBQ $4, CX
	JG   loop

	MOVQ out_base+0(FP), DI
	STORE_ROWS(DI, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)
	MOVQ outStep+112(FP), CX
	SHLQ $6, CX
	ADDQ CX, DI
	STORE_ROWS(DI, Z8, Z9, Z10, Z11, Z12, Z13, Z14, Z19)
	VZEROUPPER
	RET

#define WEIGHT_Y(weight, low, high) \
	VBROADCASTSS weight, Y10;  \
	VFMADD231PS  Y10, Y8, low; \
	VFMADD231PS  Y10, Y9, high

#define COLUMN_Y(k) \
	VMOVUPS (k*64)(SI), Y8;      \
	VMOVUPS (k*64+32)(SI), Y9;   \
	WEIGHT_Y((k*4)(AX), Y0, Y1); \
	WEIGHT_Y((k*4)(BX), Y2, Y3); \
	WEIGHT_Y((k*4)(R8), Y4, Y5); \
	WEIGHT_Y((k*4)(R9), Y6, Y7)

// With sixteen registers, the block is done four rows at a time.
TEXT ·blockAVX2(SB), NOSPLIT, $0-128
	MOVQ out_base+0(FP), DI
	MOVQ weights_base+24(FP), R10
	MOVQ bias_base+48(FP), R11
	MOVQ stride+96(FP), R12
	MOVQ $2, R13

rows:
	MOVQ         R10, AX
	LEAQ         (AX)(R12*4), BX
	LEAQ         (BX)(R12*4), R8
	LEAQ         (R8)(R12*4), R9
	LEAQ         (R9)(R12*4), R10
	MOVQ         R10, DX
	VBROADCASTSS (R11), Y0
	VBROADCASTSS (R11), Y1
	VBROADCASTSS 4(R11), Y2
	VBROADCASTSS 4(R11), Y3
	VBROADCASTSS 8(R11), Y4
	VBROADCASTSS 8(R11), Y5
	VBROADCASTSS 12(R11), Y6
	VBROADCASTSS 12(R11), Y7
	MOVQ         in_base+72(FP), SI
	MOVQ         depth+104(FP), CX

loop:
	COLUMN_Y(0)
	COLUMN_Y(1)
	COLUMN_Y(2)
	COLUMN_Y(3)
	PREFETCHT1 (DX)
	ADDQ       $64, DX
	ADDQ       $16, AX
	ADDQ       $16, BX
	ADDQ       $16, R8
	ADDQ       $16, R9
	ADDQ       $256, SI
	SUBQ       $4, CX
	JG         loop

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	VMOVUPS Y4, 128(DI)
	VMOVUPS Y5, 160(DI)
	VMOVUPS Y6, 192(DI)
	VMOVUPS Y7, 224(DI)
	ADDQ    $256, DI
	ADDQ    $16, R11
	DECQ    R13
	JG      rows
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
