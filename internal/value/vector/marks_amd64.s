#include "textflag.h"

// The marks become 4,096 bits in eight registers, from which 16 are picked at once.
//
// func gatherBits(dst, src []bool, rows []uint32)
TEXT ·gatherBits(SB), NOSPLIT, $512-72
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	MOVQ SP, DI
	MOVQ $-1, R8

pack:
	MOVQ       $64, AX
	CMPQ       CX, AX
	CMOVQLT    CX, AX
	BZHIQ      AX, R8, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (SI), K1, Z0
	VPTESTMB   Z0, Z0, K1
	KMOVQ      K1, (DI)
	ADDQ       $64, SI
	ADDQ       $8, DI
	SUBQ       $64, CX
	JGT        pack

	VMOVDQU32    (SP), Z16
	VMOVDQU32    64(SP), Z17
	VMOVDQU32    128(SP), Z18
	VMOVDQU32    192(SP), Z19
	VMOVDQU32    256(SP), Z20
	VMOVDQU32    320(SP), Z21
	VMOVDQU32    384(SP), Z22
	VMOVDQU32    448(SP), Z23
	MOVL         $1, AX
	VPBROADCASTD AX, Z24
	VPSLLD       $10, Z24, Z25
	VPSLLD       $11, Z24, Z26
	MOVQ         dst_base+0(FP), DI
	MOVQ         rows_base+48(FP), SI
	MOVQ         rows_len+56(FP), CX

pick:
	VMOVDQU32 (SI), Z0
	VPSRLD    $5, Z0, Z1
	VMOVDQA32 Z1, Z2
	VMOVDQA32 Z1, Z3
	VMOVDQA32 Z1, Z4
	VPERMI2D  Z17, Z16, Z1 // the row's word, from each 1,024 bits
	VPERMI2D  Z19, Z18, Z2
	VPERMI2D  Z21, Z20, Z3
	VPERMI2D  Z23, Z22, Z4
	VPTESTMD  Z25, Z0, K1
	VPTESTMD  Z26, Z0, K2
	VMOVDQA32 Z2, K1, Z1
	VMOVDQA32 Z4, K1, Z3
	VMOVDQA32 Z3, K2, Z1
	VPRORVD   Z0, Z1, Z1
	VPANDD    Z24, Z1, Z1
	VPMOVDB   Z1, (DI)
	ADDQ      $64, SI
	ADDQ      $16, DI
	SUBQ      $16, CX
	JGT       pick
	VZEROUPPER
	RET
