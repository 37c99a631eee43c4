#include "go_asm.h"
#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0000000100000000
DATA lanes<>+8(SB)/8, $0x0000000300000002
DATA lanes<>+16(SB)/8, $0x0000000100000000
DATA lanes<>+24(SB)/8, $0x0000000300000002
GLOBL lanes<>(SB), RODATA|NOPTR, $32

DATA words<>+0(SB)/4, $7
DATA words<>+4(SB)/4, $0x01010101
DATA words<>+8(SB)/4, $0x03020100
GLOBL words<>(SB), RODATA|NOPTR, $12

// Each half of a register loads the bytes of four values. A shuffle brings the
// four bytes that hold a value to its lane, and a shift and a mask finish it.
//
// func unpackGroups(dst *uint32, src *byte, groups, width int) uint32
TEXT ·unpackGroups(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ groups+16(FP), DX
	MOVQ width+24(FP), CX

	// The upper four values start at byte BX, and at bit 4 if the width is odd.
	MOVQ         CX, BX
	SHRQ         $1, BX
	MOVQ         CX, AX
	ANDQ         $1, AX
	SHLQ         $2, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, X1
	VPERM2I128   $0x08, Y1, Y1, Y1
	VMOVD        CX, X0
	VPBROADCASTD X0, Y0
	VPMULLD      lanes<>(SB), Y0, Y0
	VPADDD       Y1, Y0, Y0          // each value's first bit within its half

	VPBROADCASTD words<>+0(SB), Y1
	VPAND        Y0, Y1, Y1          // shifts
	VPSRLD       $3, Y0, Y0
	VPBROADCASTD words<>+4(SB), Y2
	VPMULLD      Y2, Y0, Y0
	VPBROADCASTD words<>+8(SB), Y2
	VPADDD       Y2, Y0, Y0          // shuffle
	MOVL         $1, AX
	SHLL         CX, AX
	DECL         AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2              // mask
	VPXOR        Y3, Y3, Y3          // largest

group:
	VMOVDQU     (SI), X4
	VINSERTI128 $1, (SI)(BX*1), Y4, Y4
	VPSHUFB     Y0, Y4, Y4
	VPSRLVD     Y1, Y4, Y4
	VPAND       Y2, Y4, Y4
	VPMAXUD     Y4, Y3, Y3
	VMOVDQU     Y4, (DI)
	ADDQ        CX, SI
	ADDQ        $32, DI
	DECQ        DX
	JNZ         group

	VEXTRACTI128 $1, Y3, X4
	VPMAXUD      X4, X3, X3
	VPSHUFD      $0x4e, X3, X4
	VPMAXUD      X4, X3, X3
	VPSHUFD      $0xb1, X3, X4
	VPMAXUD      X4, X3, X3
	VMOVD        X3, AX
	MOVL         AX, ret+32(FP)
	VZEROUPPER
	RET

// One multiplication sums eight marks, which gives each place the index of its value.
//
// func spreadGroups(dst, src []uint32, nulls []bool) (filled, used int)
TEXT ·spreadGroups(SB), NOSPLIT, $0-88
	MOVQ  dst_base+0(FP), DI
	MOVQ  src_base+24(FP), SI
	MOVQ  src_len+32(FP), R9
	MOVQ  nulls_base+48(FP), R8
	MOVQ  nulls_len+56(FP), R10
	SUBQ  $8, R9
	SUBQ  $8, R10
	MOVQ  $0x0101010101010101, R11
	VPXOR Y3, Y3, Y3
	XORL  CX, CX
	XORL  DX, DX

group:
	CMPQ      CX, R10
	JGT       done
	CMPQ      DX, R9
	JGT       done
	MOVQ      (R8)(CX*1), AX
	XORQ      R11, AX
	IMULQ     R11, AX
	MOVQ      AX, BX
	SHLQ      $8, BX
	VMOVQ     BX, X0
	VPMOVZXBD X0, Y0
	VPERMD    (SI)(DX*4), Y0, Y0
	VPMOVZXBD (R8)(CX*1), Y1
	VPCMPEQD  Y3, Y1, Y1
	VPAND     Y1, Y0, Y0
	VMOVDQU   Y0, (DI)(CX*4)
	SHRQ      $56, AX
	ADDQ      AX, DX
	ADDQ      $8, CX
	JMP       group

done:
	MOVQ CX, filled+72(FP)
	MOVQ DX, used+80(FP)
	VZEROUPPER
	RET

DATA bitBytes<>+0(SB)/8, $0x0000000000000000
DATA bitBytes<>+8(SB)/8, $0x0101010101010101
DATA bitBytes<>+16(SB)/8, $0x0202020202020202
DATA bitBytes<>+24(SB)/8, $0x0303030303030303
DATA bitBytes<>+32(SB)/8, $0x8040201008040201
GLOBL bitBytes<>(SB), RODATA|NOPTR, $40

// Each byte of the output gets the byte that holds its bit, and keeps only that bit.
//
// func unpackBitWords(dst, src []byte, flip byte)
TEXT ·unpackBitWords(SB), NOSPLIT, $0-49
	MOVQ         dst_base+0(FP), DI
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), CX
	MOVBLZX      flip+48(FP), AX
	VMOVD        AX, X4
	VPBROADCASTB X4, Y4
	VMOVDQU      bitBytes<>+0(SB), Y1
	VPBROADCASTQ bitBytes<>+32(SB), Y2
	VPBROADCASTD words<>+4(SB), Y3
	ADDQ         SI, CX

word:
	CMPQ         SI, CX
	JAE          done
	VPBROADCASTD (SI), Y0
	VPSHUFB      Y1, Y0, Y0
	VPAND        Y2, Y0, Y0
	VPMINUB      Y3, Y0, Y0
	VPXOR        Y4, Y0, Y0
	VMOVDQU      Y0, (DI)
	ADDQ         $4, SI
	ADDQ         $32, DI
	JMP          word

done:
	VZEROUPPER
	RET

// func expandRunsAVX2(dst []uint32, in []byte, size int) (filled, used int, largest uint32)
TEXT ·expandRunsAVX2(SB), NOSPLIT, $0-76
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), R8
	SUBQ         $const_shortRun, R8
	MOVQ         in_base+24(FP), SI
	MOVQ         in_len+32(FP), R9
	SUBQ         $4, R9
	MOVQ         size+48(FP), R10
	LEAQ         (R10*8), CX
	MOVL         $1, AX
	SHLQ         CX, AX
	DECQ         AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1              // mask
	VPXOR        X2, X2, X2          // largest
	INCQ         R10
	XORL         CX, CX
	XORL         DX, DX

run:
	CMPQ         DX, R9
	JGE          done
	CMPQ         CX, R8
	JGT          done
	MOVBLZX      (SI)(DX*1), AX
	TESTB        $const_otherHeaders, AL
	JNE          done
	VPBROADCASTD 1(SI)(DX*1), Y0
	VPAND        Y1, Y0, Y0
	VPMAXUD      X0, X2, X2
	LEAQ         (DI)(CX*4), BX
	VMOVDQU      Y0, (BX)
	VMOVDQU      Y0, 32(BX)
	SHRL         $1, AX
	ADDQ         AX, CX
	ADDQ         R10, DX
	CMPL         AX, $16
	JBE          run
	VMOVDQU      Y0, 64(BX)
	VMOVDQU      Y0, 96(BX)
	VMOVDQU      Y0, 128(BX)
	VMOVDQU      Y0, 160(BX)
	VMOVDQU      Y0, 192(BX)
	VMOVDQU      Y0, 224(BX)
	JMP          run

done:
	MOVQ  CX, filled+56(FP)
	MOVQ  DX, used+64(FP)
	VMOVD X2, AX
	MOVL  AX, largest+72(FP)
	VZEROUPPER
	RET
