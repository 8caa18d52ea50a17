package check

import "zetest/ze"

// Integer is the element types that random bits fit.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Generate returns f(0) to f(n-1).
func Generate[E ze.Element](n int, f func(i int) E) []E {
	values := make([]E, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// Random returns n values of random bits.
func Random[E Integer](t *T, n int) []E {
	const wordBytes = 8
	wordCount := (n*sizeOf[E]() + wordBytes - 1) / wordBytes
	words := Generate(wordCount, func(int) uint64 { return t.Rand.Uint64() })
	values := make([]E, n)
	copy(bytesOf(values), bytesOf(words))
	return values
}

// RandomBelow returns n whole numbers from 0 up to limit.
func RandomBelow[E ze.Element](t *T, n, limit int) []E {
	return Generate(n, func(int) E { return E(t.Rand.IntN(limit)) })
}
