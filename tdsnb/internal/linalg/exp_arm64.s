//go:build !noasm

#include "textflag.h"

// Go's assembler lacks these instructions. They take register numbers, and
// work on two float64 lanes: d = n op m.
#define ENCODE(op, m, n, d) WORD $(op | m<<16 | n<<5 | d)
#define FMUL2(m, n, d)  ENCODE(0x6e60dc00, m, n, d)
#define FSUB2(m, n, d)  ENCODE(0x4ee0d400, m, n, d)
#define FMAX2(m, n, d)  ENCODE(0x4e60f400, m, n, d)
#define FMIN2(m, n, d)  ENCODE(0x4ee0f400, m, n, d)
#define FCMGT2(m, n, d) ENCODE(0x6ee0e400, m, n, d)
#define FSQRT2(n, d)    ENCODE(0x6ee1f800, 0, n, d)

// Numbers of the registers that hold expConstants. V15 holds log2(e), V16 and
// V17 the two parts of ln(2), and V19 to V31 the series, highest power first.
#define FLOOR   12
#define CEILING 13
#define ROUNDER 14
#define ZERO    18

#define LOAD_CONSTANTS \
	MOVD    $·expConstants(SB), R4; \
	VLD4R.P 32(R4), [V12.D2, V13.D2, V14.D2, V15.D2]; \
	VLD4R.P 32(R4), [V16.D2, V17.D2, V18.D2, V19.D2]; \
	VLD4R.P 32(R4), [V20.D2, V21.D2, V22.D2, V23.D2]; \
	VLD4R.P 32(R4), [V24.D2, V25.D2, V26.D2, V27.D2]; \
	VLD4R.P 32(R4), [V28.D2, V29.D2, V30.D2, V31.D2]

#define BROADCAST(value, f, v) \
	FMOVD $(value), f; \
	VDUP  v.D[0], v.D2

// HORNER takes two terms into the series in V3, whose variable is V0.
#define HORNER(first, second) \
	VMOV  first.B16, V4.B16; \
	VFMLA V0.D2, V3.D2, V4.D2; \
	VMOV  second.B16, V3.B16; \
	VFMLA V0.D2, V4.D2, V3.D2

// EXPONENTIAL sets V0, which is at most the ceiling, to exp(V0). It spoils V1 to V4.
#define EXPONENTIAL \
	FCMGT2(0, FLOOR, 1); \
	FMAX2(FLOOR, 0, 0); \
	VMOV  V14.B16, V2.B16; \
	VFMLA V15.D2, V0.D2, V2.D2; \
	FSUB2(ROUNDER, 2, 3); \
	VSHL  $52, V2.D2, V2.D2; \
	VFMLS V16.D2, V3.D2, V0.D2; \
	VFMLS V17.D2, V3.D2, V0.D2; \
	VMOV  V19.B16, V3.B16; \
	HORNER(V20, V21); HORNER(V22, V23); HORNER(V24, V25); \
	HORNER(V26, V27); HORNER(V28, V29); HORNER(V30, V31); \
	FMUL2(2, 3, 0); \
	VBIT  V1.B16, V18.B16, V0.B16

// NEXT loads the next two values at R1 into V0, or the last one, or jumps to
// done. It leaves in R2 the number still to come: -1 after a single value.
#define NEXT \
	CMP    $1, R2; \
	BLT    done; \
	FMOVD  (R1), F0; \
	BEQ    2(PC); \
	VLD1.P 16(R1), [V0.D2]; \
	SUB    $2, R2

// PUT stores as many values as NEXT loaded.
#define PUT(f, v, to) \
	FMOVD  f, (to); \
	TBNZ   $63, R2, 2(PC); \
	VST1.P [v.D2], 16(to)

TEXT ·expNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R2
	LOAD_CONSTANTS

loop:
	NEXT
	FMIN2(CEILING, 0, 0)
	EXPONENTIAL
	PUT(F0, V0, R0)
	JMP loop

done:
	RET

TEXT ·gaussianNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD sq_base+24(FP), R1
	MOVD sq_len+32(FP), R2
	LOAD_CONSTANTS
	BROADCAST(-0.5, F8, V8)

loop:
	NEXT
	FMAX2(ZERO, 0, 0)
	FMUL2(8, 0, 0)
	EXPONENTIAL
	PUT(F0, V0, R0)
	JMP loop

done:
	RET

TEXT ·maternNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD decay_base+24(FP), R3
	MOVD sq_base+48(FP), R1
	MOVD sq_len+56(FP), R2
	LOAD_CONSTANTS
	BROADCAST(3.0, F8, V8)

loop:
	NEXT
	FMAX2(ZERO, 0, 0)
	FMUL2(8, 0, 0)
	FSQRT2(0, 5)
	FMIN2(CEILING, 5, 5) // keeps Inf·0 out of the product
	FSUB2(5, ZERO, 0)
	EXPONENTIAL
	PUT(F0, V0, R3)
	VFMLA V5.D2, V0.D2, V0.D2
	PUT(F0, V0, R0)
	JMP   loop

done:
	RET
