#include "textflag.h"

// EIGHT stores the positions of the ones in the low byte of AX, and moves on to the next.
#define EIGHT \
	MOVBLZX   AL, BX           \
	VPMOVZXBD (R8)(BX*8), Y0   \
	VPADDD    Y1, Y0, Y0       \
	VMOVDQU   Y0, (DI)(DX*4)   \
	POPCNTL   BX, BX           \
	ADDQ      BX, DX           \
	VPADDD    Y2, Y1, Y1       \
	SHRL      $8, AX

// func matchBlocks(dst []uint32, marks []bool, want bool, table *[256][8]uint8) (n int)
TEXT ·matchBlocks(SB), NOSPLIT, $0-72
	MOVQ         dst_base+0(FP), DI
	MOVQ         marks_base+24(FP), SI
	MOVQ         marks_len+32(FP), CX
	ADDQ         SI, CX
	MOVBLZX      want+48(FP), AX
	VMOVD        AX, X3
	VPBROADCASTB X3, Y3
	MOVQ         table+56(FP), R8
	MOVL         $8, AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	VPXOR        Y1, Y1, Y1
	XORL         DX, DX

block:
	VPCMPEQB  (SI), Y3, Y0
	VPMOVMSKB Y0, AX
	EIGHT
	EIGHT
	EIGHT
	EIGHT
	ADDQ      $32, SI
	CMPQ      SI, CX
	JB        block
	MOVQ      DX, n+64(FP)
	VZEROUPPER
	RET
