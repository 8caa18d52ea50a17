package bench

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/matrix"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/sim"
	"zetest/kernels"
	"zetest/ze"
)

const matrixModule kernels.Module = "matrix_peak"

// matrixChains mirrors kernels/matrix_peak.cl.
const matrixChains = 8

// Small whole factors and a limit on the steps keep every sum below 2^22. So none
// is rounded, however the engine rounds, and the result depends on every step.
const (
	matrixFactorLimit = 4
	mostMatrixSteps   = 1 << 14
)

func matrixBenchmarks() []Benchmark {
	return []Benchmark{
		{
			Name:    "matrix/fp16",
			Summary: "peak half-precision products on the matrix engine, summed in single precision",
			Unit:    report.GFLOPS,
			run:     func(b *B) { matrixPeak(b, matrix.FP16, sim.MatrixFP16Operations) },
		},
		{
			Name:    "matrix/bf16",
			Summary: "peak bfloat16 products on the matrix engine, summed in single precision",
			Unit:    report.GFLOPS,
			run:     func(b *B) { matrixPeak(b, matrix.BF16, sim.MatrixBF16Operations) },
		},
		{
			Name:    "matrix/int8",
			Summary: "peak 8-bit integer products on the matrix engine, summed in 32 bits",
			Unit:    report.GIOPS,
			run:     func(b *B) { matrixPeak(b, matrix.Int8, sim.MatrixInt8Operations) },
		},
	}
}

// matrixPeak searches only for the size of a group, since the engine fixes the rest of the kernel's form.
func matrixPeak(b *B, format matrix.Format, counter sim.Counter) {
	columns := matrix.SubgroupSize(b.T)
	draw := func(int, int) float64 { return float64(b.Rand.IntN(matrixFactorLimit)) }
	left := matrix.New(matrix.Rows, format.Depth(), draw)
	right := matrix.New(format.Depth(), columns, draw)
	run := newPeakRun(b, peakSetUp{
		loop:      matrixLoop{format: format, product: left.Times(right)},
		inputs:    []ze.Arg{check.Upload(b.T, format.PackA(left)), check.Upload(b.T, format.PackB(right))},
		mostSteps: mostMatrixSteps,
		counter:   counter,
	})
	start := tuning{Chains: matrixChains, Group: 64, Subgroup: columns}
	b.tune(start, run.rate, vary(groupField, 128, 256))
	run.measure()
	run.reportSpill()
}

// matrixLoop is the [peakLoop] of kernels/matrix_peak.cl. Each step adds the product to every chain.
type matrixLoop struct {
	format  matrix.Format
	product matrix.Dense
}

func (l matrixLoop) kernel(t tuning) (kernels.Module, string) {
	return matrixModule.Variant(check.SIMD(t.Subgroup)), "peak_" + l.format.Name
}

// An item has one column of each chain.
func (l matrixLoop) multiplyAdds(t tuning) int { return t.Chains * matrix.Rows * l.format.Depth() }

func (l matrixLoop) results(t tuning, steps int) []uint32 {
	return check.Generate(l.product.Columns, func(column int) uint32 {
		var total uint32
		for chain := range t.Chains { // a chain starts from its own number
			for row := range matrix.Rows {
				total += uint32(chain + steps*int(l.product.At(row, column)))
			}
		}
		return total
	})
}
