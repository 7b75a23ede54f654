//go:build !noasm

#include "textflag.h"

// A tile is four rows of three panels, or of one. A panel's row fills two
// registers, so row i keeps its sums in V(6i) to V(6i+5). V24 to V29 hold b,
// and V30 and V31 hold entries of a.

#define C       R0
#define C_ROW   R1
#define A       R2
#define A_ROW   R3
#define A_STEP  R4
#define B       R5
#define B_PANEL R6
#define PANELS  R7
#define DEPTH   R8
#define ADDING  R9
#define LEFT    R10
#define A0      R11
#define A1      R12
#define A2      R13
#define A3      R14
#define B0      R15
#define B1      R19
#define B2      R20
#define OUT     R21
#define ALPHA   R22

#define ZERO(s, t) \
	VEOR s.B16, s.B16, s.B16; \
	VEOR t.B16, t.B16, t.B16

#define START_TILE \
	MOVD DEPTH, LEFT; \
	MOVD A, A0; \
	ADD  A_ROW, A0, A1; \
	ADD  A_ROW, A1, A2; \
	ADD  A_ROW, A2, A3; \
	MOVD B, B0; \
	ZERO(V0, V1); ZERO(V6, V7); ZERO(V12, V13); ZERO(V18, V19)

#define SUM1(row, v, s0, s1) \
	VLD1R.P (row)(A_STEP), [v.D2]; \
	VFMLA   V24.D2, v.D2, s0.D2; \
	VFMLA   V25.D2, v.D2, s1.D2

#define SUM3(row, v, s0, s1, s2, s3, s4, s5) \
	SUM1(row, v, s0, s1); \
	VFMLA V26.D2, v.D2, s2.D2; \
	VFMLA V27.D2, v.D2, s3.D2; \
	VFMLA V28.D2, v.D2, s4.D2; \
	VFMLA V29.D2, v.D2, s5.D2

#define STORE(s, t) \
	ZERO(V24, V25); \
	CBZ   ADDING, 2(PC); \
	VLD1  (OUT), [V24.D2, V25.D2]; \
	VFMLA V30.D2, s.D2, V24.D2; \
	VFMLA V30.D2, t.D2, V25.D2; \
	VST1  [V24.D2, V25.D2], (OUT); \
	ADD   C_ROW, OUT

// STORE_PANEL writes four rows of sums, and moves on to the next panel.
#define STORE_PANEL(s0, t0, s1, t1, s2, t2, s3, t3) \
	VDUP ALPHA, V30.D2; \
	MOVD C, OUT; \
	STORE(s0, t0); STORE(s1, t1); STORE(s2, t2); STORE(s3, t3); \
	ADD  $32, C; \
	ADD  B_PANEL, B; \
	SUB  $1, PANELS

TEXT ·stripNEON(SB), NOSPLIT, $0-129
	MOVD  c_base+0(FP), C
	MOVD  cRow+24(FP), C_ROW
	MOVD  a_base+32(FP), A
	MOVD  aRow+56(FP), A_ROW
	MOVD  aStep+64(FP), A_STEP
	MOVD  b_base+72(FP), B
	MOVD  bPanel+96(FP), B_PANEL
	MOVD  panels+104(FP), PANELS
	MOVD  depth+112(FP), DEPTH
	MOVD  alpha+120(FP), ALPHA
	MOVBU add+128(FP), ADDING
	LSL   $3, C_ROW
	LSL   $3, A_ROW
	LSL   $3, A_STEP
	LSL   $3, B_PANEL

wide:
	CMP $3, PANELS
	BLT narrow
	START_TILE
	ADD B_PANEL, B0, B1
	ADD B_PANEL, B1, B2
	ZERO(V2, V3); ZERO(V8, V9); ZERO(V14, V15); ZERO(V20, V21)
	ZERO(V4, V5); ZERO(V10, V11); ZERO(V16, V17); ZERO(V22, V23)

wideSum:
	VLD1.P 32(B0), [V24.D2, V25.D2]
	VLD1.P 32(B1), [V26.D2, V27.D2]
	VLD1.P 32(B2), [V28.D2, V29.D2]
	SUM3(A0, V30, V0, V1, V2, V3, V4, V5)
	SUM3(A1, V31, V6, V7, V8, V9, V10, V11)
	SUM3(A2, V30, V12, V13, V14, V15, V16, V17)
	SUM3(A3, V31, V18, V19, V20, V21, V22, V23)
	SUB    $1, LEFT
	CBNZ   LEFT, wideSum
	STORE_PANEL(V0, V1, V6, V7, V12, V13, V18, V19)
	STORE_PANEL(V2, V3, V8, V9, V14, V15, V20, V21)
	STORE_PANEL(V4, V5, V10, V11, V16, V17, V22, V23)
	JMP    wide

narrow:
	CBZ PANELS, done
	START_TILE

narrowSum:
	VLD1.P 32(B0), [V24.D2, V25.D2]
	SUM1(A0, V30, V0, V1)
	SUM1(A1, V31, V6, V7)
	SUM1(A2, V30, V12, V13)
	SUM1(A3, V31, V18, V19)
	SUB    $1, LEFT
	CBNZ   LEFT, narrowSum
	STORE_PANEL(V0, V1, V6, V7, V12, V13, V18, V19)
	JMP    narrow

done:
	RET
