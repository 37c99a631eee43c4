#include "go_asm.h"
#include "textflag.h"

// A plan is made in three passes over its windows. As one loop, the chain of
// instructions would be too long for the processor to work on several windows at once.

#define IN SI
#define PLAN DI
#define LANES R8
#define WINDOW CX // its offset in the input, and in the plan's vectors
#define WINDOWS_END R9
#define MOVES DX

#define BYTES(value, reg) \
	MOVL         value, AX \
	VPBROADCASTB AX, reg

#define WORDS(value, reg) \
	MOVQ         value, AX \
	VPBROADCASTW AX, reg

#define MASK(value, reg) \
	MOVQ  value, AX \
	KMOVQ AX, reg

#define NEXT_WINDOW(label) \
	ADDQ $const_windowSize, WINDOW \
	CMPQ WINDOW, WINDOWS_END       \
	JB   label

// FOLLOW moves some lanes along the links in Z4, and then doubles those.
#define FOLLOW(lanes) \
	VPERMB Z4, Z5, lanes, Z5 \
	VPERMB Z4, Z4, Z4

// Every byte of a window is taken for a tag, and linked to where the next would start. Following the
// links 1, 2, 4, 8 and 16 at a time finds the real tags, of which there are at most 32.
//
// func findTags(p *movePlan, tags *byte, size int, l *lanes)
TEXT ·findTags(SB), NOSPLIT, $0-32
	MOVQ     p+0(FP), PLAN
	MOVQ     tags+8(FP), IN
	MOVQ     size+16(FP), WINDOWS_END
	MOVQ     l+24(FP), LANES
	XORL     WINDOW, WINDOW
	VPXORQ   Z16, Z16, Z16                // where the window's first tag starts
	VMOVDQU8 lanes_position(LANES), Z17
	VMOVDQU8 lanes_size(LANES), Z18
	BYTES($3, Z19)
	BYTES($63, Z20)
	MASK($0xcccccccccccccccc, K3)
	MASK($0xf0f0f0f0f0f0f0f0, K4)
	MASK($0xff00ff00ff00ff00, K5)
	MASK($0xffff0000ffff0000, K6)
	MASK($0xffffffff00000000, K7)

window:
	VMOVDQU8  (IN)(WINDOW*1), Z0
	VPTESTNMB Z19, Z0, K1
	VPSRLW    $2, Z0, Z1
	VPANDQ    Z20, Z1, Z1
	VPERMB    Z18, Z0, Z3
	VPADDB    Z17, Z3, Z3
	VPADDB    Z1, Z3, K1, Z3
	VPCMPUB   $2, Z20, Z3, K2
	VPBLENDMB Z3, Z17, K2, Z4 // the last tag links to itself
	VMOVDQA64 Z16, Z5
	FOLLOW(K3)
	FOLLOW(K4)
	FOLLOW(K5)
	FOLLOW(K6)
	FOLLOW(K7)
	VMOVDQU8  Z5, movePlan_starts(PLAN)(WINDOW*1)
	VPANDQ    Z20, Z3, Z3
	VPERMB    Z3, Z4, Z3
	VPERMB    Z3, Z16, Z16
	NEXT_WINDOW(window)
	VMOVDQU8  Z16, movePlan_starts(PLAN)(WINDOW*1)
	VZEROUPPER
	RET

// ADD_BEFORE adds the sum of each even group of 4, 8 or 16 lanes to the lanes of the next.
#define ADD_BEFORE(ends, lanes) \
	VPERMW Z9, ends, Z10 \
	VPADDW Z10, Z9, lanes, Z9

// func measureTags(p *movePlan, tags *byte, size int, l *lanes)
TEXT ·measureTags(SB), NOSPLIT, $0-32
	MOVQ         p+0(FP), PLAN
	MOVQ         tags+8(FP), IN
	MOVQ         size+16(FP), WINDOWS_END
	MOVQ         l+24(FP), LANES
	XORL         WINDOW, WINDOW
	VMOVDQU8     lanes_length(LANES), Z16
	VMOVDQU8     lanes_length+64(LANES), Z17
	VMOVDQU8     lanes_length+128(LANES), Z18
	VMOVDQU8     lanes_length+192(LANES), Z19
	VMOVDQU16    lanes_endOfBefore(LANES), Z20
	VMOVDQU16    lanes_endOfBefore+64(LANES), Z21
	VMOVDQU16    lanes_endOfBefore+128(LANES), Z22
	MOVQ         $0x0001000100010001, AX
	VPBROADCASTQ AX, Z23
	MASK($0xf0f0f0f0, K3)
	MASK($0xff00ff00, K4)
	MASK($0xffff0000, K5)
	MASK($0x5555555555555555, K6)

window:
	VMOVDQU8  (IN)(WINDOW*1), Z0
	VMOVDQU8  movePlan_starts(PLAN)(WINDOW*1), Z5
	VPMOVB2M  Z0, K1
	VMOVDQA64 Z0, Z1
	VPERMI2B  Z17, Z16, Z1
	VPERMI2B  Z19, Z18, Z0
	VMOVDQU8  Z0, K1, Z1
	VPERMB.Z  Z1, Z5, K6, Z7
	VPMULLQ   Z23, Z7, Z9
	ADD_BEFORE(Z20, K3)
	ADD_BEFORE(Z21, K4)
	ADD_BEFORE(Z22, K5)
	VMOVDQU16 Z7, movePlan_lengths(PLAN)(WINDOW*1)
	VMOVDQU16 Z9, movePlan_ends(PLAN)(WINDOW*1)
	NEXT_WINDOW(window)
	VZEROUPPER
	RET

#define ADDED Z16
#define LITERALS Z17 // the position of the window's second byte

// STORE_SOURCES widens 16 lanes. A copy reads from its offset before its place, and a literal from the input.
#define STORE_SOURCES(places, offsets, at) \
	VPMOVZXWD places, Z10            \
	VPMOVZXWD offsets, Z11           \
	VPSUBD    Z11, Z10, Z10          \
	VPADDD    Z11, LITERALS, K1, Z10 \
	VMOVDQU32 Z10, movePlan_from+at(PLAN)(MOVES*4)

// func planMoves(p *movePlan, tags *byte, size, distance, history, room int, l *lanes)
TEXT ·planMoves(SB), NOSPLIT, $0-56
	MOVQ         l+48(FP), LANES
	MOVQ         p+0(FP), PLAN
	MOVQ         tags+8(FP), IN
	MOVQ         size+16(FP), WINDOWS_END
	XORL         WINDOW, WINDOW
	XORL         MOVES, MOVES
	XORL         R10, R10                // the output so far
	MOVQ         $-1, R11                // the plain moves, once they have ended
	VPXORQ       ADDED, ADDED, ADDED
	MOVQ         distance+24(FP), AX
	INCQ         AX
	VPBROADCASTD AX, LITERALS
	MOVL         $const_windowSize, AX
	VPBROADCASTD AX, Z18
	WORDS(history+32(FP), Z19)
	WORDS($const_longestCopy, Z20)
	WORDS($const_shortLength, Z24)
	WORDS($0x0300, Z21)
	WORDS($0x0100, Z22)
	VPXORQ       Z23, Z23, Z23           // the longest tags
	MASK($0x5555555555555555, K6)

window:
	// K4 has the lanes that are in use, K1 the literals, and K5 the copies.
	VMOVDQU8  movePlan_starts(PLAN)(WINDOW*1), Z5
	VPBROADCASTW movePlan_starts+62(PLAN)(WINDOW*1), Z6
	VPCMPW    $4, Z6, Z5, K4
	KMOVD     K4, BX
	POPCNTL   BX, BX
	VPERMB    (IN)(WINDOW*1), Z5, Z0
	VPTESTNMW Z21, Z0, K1
	VPTESTMW  Z21, Z0, K5
	VPTESTMW  Z22, Z0, K2

	// Z8 gets the offsets.
	VPERMB    2(IN)(WINDOW*1), Z5, Z8
	VPSRLW    $5, Z0, K2, Z8
	VPERMB    1(IN)(WINDOW*1), Z5, K6, Z8

	// Z12 gets the places.
	VMOVDQU16 movePlan_lengths(PLAN)(WINDOW*1), Z7
	VPADDW    movePlan_ends(PLAN)(WINDOW*1), ADDED, Z12
	VPSUBW    Z7, Z12, Z12

	// A copy that overlaps itself ends the plain moves.
	VPCMPUW  $6, Z8, Z7, K5, K3
	MOVQ     R11, AX
	KORTESTD K3, K3
	CMOVQNE  MOVES, AX
	CMPQ     AX, R11
	CMOVQCS  AX, R11

	// No move does a tag with a longer header, or a copy from outside the output.
	VPCMPUW  $6, Z20, Z7, K2
	VPTESTNMW Z8, Z8, K5, K3
	KORD     K3, K2, K2
	VPADDUSW Z19, Z12, Z10
	VPCMPUW  $6, Z10, Z8, K5, K3
	KORTESTD K3, K2
	JNE      done
	LEAQ     (WINDOW)(BX*2), AX
	MOVWLZX  movePlan_ends(PLAN)(AX*1), AX
	ADDQ     R10, AX
	CMPQ     AX, room+40(FP)
	JA       done

	MOVQ          AX, R10
	VPBROADCASTW  AX, ADDED
	VPMAXUW       Z7, Z23, Z23
	VMOVDQU16     Z12, movePlan_to(PLAN)(MOVES*2)
	VPSRLW        $8, Z5, K1, Z8
	VPCMPUW       $2, Z24, Z8, K5, K2
	KMOVD         K2, AX
	POPCNTL       AX, AX
	CMPL          AX, $const_manyNearCopies
	JAE           shortenChains

sources:
	STORE_SOURCES(Y12, Y8, 0)
	VEXTRACTI64X4 $1, Z12, Y12
	VEXTRACTI64X4 $1, Z8, Y8
	KSHIFTRD      $16, K1, K1
	STORE_SOURCES(Y12, Y8, 64)
	LEAQ          1(MOVES)(BX*1), MOVES
	VPADDD        Z18, LITERALS, LITERALS
	NEXT_WINDOW(window)
	JMP           done

	// Rising numbers alternate a literal with a copy of the copy before, and each such load would
	// wait for a store. A copy that starts where that one does, and is no longer, reads what it read.
shortenChains:
	VMOVDQU16 lanes_twoBefore(LANES), Z0
	VPERMW    Z12, Z0, Z10
	VPADDW    Z8, Z10, Z10
	KSHIFTLD  $2, K5, K3
	KANDD     K2, K3, K2
	VPCMPEQW  Z10, Z12, K2, K2
	VPERMW    Z7, Z0, Z10
	VPCMPUW   $2, Z10, Z7, K2, K2
	VMOVDQU16 lanes_number(LANES), Z1
	VMOVDQU16 Z0, K2, Z1
	VPERMW    Z1, Z1, Z1
	VPERMW    Z1, Z1, Z1
	VPERMW    Z1, Z1, Z1
	VPERMW    Z1, Z1, Z1
	VPERMW    Z12, Z1, Z12
	VPERMW    Z8, Z1, Z8
	JMP       sources

done:
	MOVQ    MOVES, movePlan_moves(PLAN)
	CMPQ    MOVES, R11
	CMOVQCS MOVES, R11
	MOVQ    R11, movePlan_plainMoves(PLAN)
	MOVQ    R10, movePlan_added(PLAN)
	MOVBLZX movePlan_starts(PLAN)(WINDOW*1), AX
	ADDQ    WINDOW, AX
	MOVQ    AX, movePlan_used(PLAN)

	// The least of the complements is the greatest.
	VEXTRACTI64X4 $1, Z23, Y0
	VPMAXUW       Z0, Z23, Z0
	VEXTRACTI128  $1, Y0, X1
	VPMAXUW       X1, X0, X0
	VPCMPEQW      X1, X1, X1
	VPXOR         X1, X0, X0
	VPHMINPOSUW   X0, X0
	VMOVD         X0, AX
	NOTL          AX
	MOVWLZX       AX, AX
	MOVQ          AX, movePlan_longest(PLAN)
	VZEROUPPER
	RET

#define MOVE(i, move, reg) \
	MOVLQSX movePlan_from+(4*i)(SI)(DX*4), AX \
	MOVWLZX movePlan_to+(2*i)(SI)(DX*2), BX   \
	move    (DI)(AX*1), reg                   \
	move    reg, (DI)(BX*1)

#define MOVE_ALL(label, move, reg) \
label:                        \
	MOVE(0, move, reg)        \
	MOVE(1, move, reg)        \
	MOVE(2, move, reg)        \
	MOVE(3, move, reg)        \
	MOVE(4, move, reg)        \
	MOVE(5, move, reg)        \
	MOVE(6, move, reg)        \
	MOVE(7, move, reg)        \
	ADDQ $const_moveGroup, DX \
	CMPQ DX, R8               \
	JB   label                \
	VZEROUPPER                \
	RET

// func makeMoves(out *byte, p *movePlan)
TEXT ·makeMoves(SB), NOSPLIT, $0-16
	MOVQ out+0(FP), DI
	MOVQ p+8(FP), SI
	MOVQ movePlan_plainMoves(SI), R8
	MOVQ movePlan_longest(SI), CX
	XORL DX, DX
	CMPQ CX, $32
	JA   move64
	CMPQ CX, $16
	JA   move32
	CMPQ CX, $8
	JA   move16
	MOVE_ALL(move8, MOVQ, CX)
	MOVE_ALL(move16, VMOVDQU, X0)
	MOVE_ALL(move32, VMOVDQU, Y0)
	MOVE_ALL(move64, VMOVDQU64, Z0)

// A load of bytes that were just stored in pieces would wait for them. So the last 64 bytes of the output stay in a
// register, and each move shifts its bytes in: from the register itself if they are that near, or else from memory.
//
// func shiftMoves(out *byte, p *movePlan, l *lanes)
TEXT ·shiftMoves(SB), NOSPLIT, $0-24
	MOVQ      out+0(FP), DI
	MOVQ      p+8(FP), SI
	MOVQ      l+16(FP), LANES
	ADDQ      $lanes_continued, LANES
	MOVQ      movePlan_plainMoves(SI), MOVES
	MOVQ      movePlan_moves(SI), R9
	XORL      R10, R10
	MOVWLZX   movePlan_to(SI)(MOVES*2), BX
	VMOVDQU64 -64(DI)(BX*1), Z0

	PCALIGN $64

move:
	MOVLQSX   movePlan_from(SI)(MOVES*4), AX
	MOVQ      BX, CX
	SUBQ      AX, CX                           // the offset
	ADDQ      DI, AX
	CMPQ      CX, $const_longestCopy
	CMOVQHI   R10, CX
	CMOVQLS   LANES, AX                        // nothing is needed from memory
	SHLQ      $7, CX
	SUBQ      BX, CX
	MOVWLZX   movePlan_to+2(SI)(MOVES*2), BX
	ADDQ      BX, CX                           // the row for the offset, from the length on
	VMOVDQU64 (LANES)(CX*1), Z1
	VPERMT2B  (AX), Z1, Z0
	VMOVDQU64 Z0, -64(DI)(BX*1)
	INCQ      MOVES
	CMPQ      MOVES, R9
	JB        move
	VZEROUPPER
	RET
