// dpas, the instruction of the matrix engine, after DPAS.md in the vISA documents of Intel's compiler:
//   dpas.DEPTHxROWS (COLUMNS) D C B A
// It sets D to C + A B. The documents call the operands Dst, Src0, Src1 and Src2, in that order.
#pragma once

#include "eu/instruction.h"
#include "eu/scanner.h"

namespace sim {

// parseMatrixSize reads what follows "dpas.".
void parseMatrixSize(Scanner &scanner, Instruction &instruction);

void parseMatrixOperands(Scanner &scanner, Instruction &instruction, const Generation &generation);

// matrixTerms is how many products go into each element of D. The documents call it K.
unsigned matrixTerms(const MatrixShape &shape);

// isDummyBefore recognises how Intel's compiler works around a fault of DG2 (Wa_18023229625, in
// createADummyDpasRSWAInst): it starts a run of dpas with one that squares stray registers into the
// destination of the next. That one has read its accumulator before the dummy writes, and then overwrites the
// result.
bool isDummyBefore(const Instruction &dummy, const Instruction &next);

// The bytes that the operands take in registers.
unsigned bytesOfA(const Instruction &instruction);
unsigned bytesOfB(const Instruction &instruction);
unsigned bytesOfRows(const Instruction &instruction, const Operand &cOrD);

}  // namespace sim
