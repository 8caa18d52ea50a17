package suite

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

// The checks of images keep to a compute engine, as old drivers of Intel's copy images wrongly on any other.
// Only image/order changes an image that has been read, so that a stale cache fails that check alone.

const imageModule kernels.Module = "image"

// imageShape is what differs between the checks of two dimensions and those of three.
type imageShape struct {
	dimensions int
	// grid has an item for each pixel of an image that kernels work on.
	grid check.Grid
	// copied is the size of an image that is only copied. It spans several of a GPU's tiles, and ends within one.
	copied ze.Dim
}

var (
	flatImages = imageShape{
		dimensions: 2,
		grid:       check.Grid{Groups: ze.Dim{X: 3, Y: 5}, Size: ze.Dim{X: 11, Y: 3}},
		copied:     ze.Dim{X: 148, Y: 70},
	}
	solidImages = imageShape{
		dimensions: 3,
		grid:       check.Grid{Groups: ze.Dim{X: 3, Y: 2, Z: 2}, Size: ze.Dim{X: 3, Y: 5, Z: 3}},
		copied:     ze.Dim{X: 36, Y: 34, Z: 10},
	}
)

var writable = &ze.ImageOptions{Writable: true}

// size is that of an image that kernels work on.
func (s imageShape) size() ze.Dim {
	groups, each := s.grid.Groups, s.grid.Size
	return ze.Dim{X: groups.X * each.X, Y: groups.Y * each.Y, Z: groups.Z * each.Z}
}

// kernel is the name of the shape's kernel that does a job.
func (s imageShape) kernel(job string) string { return fmt.Sprintf("%s_%dd", job, s.dimensions) }

// inEachShape makes two variants of c: one on 2D images, the other on 3D.
func inEachShape(c check.Check, run func(t *check.T, shape imageShape)) []check.Check {
	var variants []check.Check
	for _, shape := range []imageShape{flatImages, solidImages} {
		variant := c
		variant.Name = fmt.Sprintf("%s/%dd", c.Name, shape.dimensions)
		variant.Needs = []check.Need{check.Images}
		variant.Run = func(t *check.T) { run(t, shape) }
		variants = append(variants, variant)
	}
	return variants
}

func imageChecks() []check.Check {
	return slices.Concat(
		inEachShape(check.Check{
			Name:    "image/copy",
			Summary: "whole images and regions are copied to and from memory and each other, at each size of pixel",
		}, copyImages),
		inEachShape(check.Check{
			Name:    "image/largest",
			Summary: "an image keeps its pixels when a side is as long as the device advertises",
		}, largestImages),
		inEachShape(check.Check{
			Name:    "image/read",
			Summary: "a kernel reads an image's size, and its pixels in each format",
			Module:  imageModule,
		}, readImages),
		inEachShape(check.Check{
			Name:    "image/write",
			Summary: "a kernel's writes to an image are rounded and saturated to each format",
			Module:  imageModule,
		}, writeImages),
		inEachShape(check.Check{
			Name:    "image/sample/nearest",
			Summary: "a sampler gives the nearest pixel, in each address mode",
			Module:  imageModule,
		}, sampleNearest),
		inEachShape(check.Check{
			Name:    "image/sample/linear",
			Summary: "a sampler blends the pixels around a point, in each address mode",
			Module:  imageModule,
		}, sampleLinear),
		[]check.Check{{
			Name:    "image/order",
			Summary: "after a barrier or an event, copies and kernels see what was last put in an image",
			Needs:   []check.Need{check.Images},
			Module:  imageModule,
			Run:     imageOrder,
		}},
	)
}

// point is a pixel's place, or the sides of a box of pixels, by axis.
type point [3]int

func sidesOf(size ze.Dim) point { return point{size.X, max(size.Y, 1), max(size.Z, 1)} }

func pixelCount(size ze.Dim) int {
	sides := sidesOf(size)
	return sides[0] * sides[1] * sides[2]
}

// pixelIndex counts row after row, as copies and kernels do.
func pixelIndex(size ze.Dim, at point) int {
	sides := sidesOf(size)
	return (at[2]*sides[1]+at[1])*sides[0] + at[0]
}

// pixelAt is the reverse of pixelIndex.
func pixelAt(size ze.Dim, index int) point {
	sides := sidesOf(size)
	row := index / sides[0]
	return point{index % sides[0], row % sides[1], row / sides[1]}
}
