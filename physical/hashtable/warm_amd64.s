#include "textflag.h"

// func warmRegions(regions []slots, hashes []uint64)
TEXT ·warmRegions(SB), NOSPLIT, $0-48
	MOVQ  regions_base+0(FP), DI
	MOVQ  regions_len+8(FP), DX
	MOVQ  hashes_base+24(FP), SI
	MOVQ  hashes_len+32(FP), CX
	DECQ  DX
	TESTQ CX, CX
	JZ    done

next:
	MOVWQZX    2(SI), BX        // regionOf
	ANDQ       DX, BX
	LEAQ       (BX)(BX*2), BX
	MOVL       4(SI), AX        // slots.home
	IMULQ      8(DI)(BX*8), AX
	SHRQ       $32, AX
	MOVQ       (DI)(BX*8), BX
	LEAQ       (AX)(AX*2), AX
	PREFETCHT0 (BX)(AX*4)
	PREFETCHT0 23(BX)(AX*4)     // the next slot may lie in the next line
	ADDQ       $8, SI
	DECQ       CX
	JNZ        next

done:
	RET
