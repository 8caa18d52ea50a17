package check

import (
	"math"
	"testing"
	"time"

	"zetest/ze"
)

func TestVerifyRate(t *testing.T) {
	timer := ze.Timer{Hz: 19_200_000, KernelBits: 32}
	const nearTheWrap = math.MaxUint32 - 1000
	origin := time.Now()
	// reading is of a command that takes 1 ms, and that the host sees end late.
	reading := func(at, late time.Duration, rate float64) Reading {
		ticks := func(at time.Duration) uint64 {
			return (nearTheWrap + uint64(at.Seconds()*rate*float64(timer.Hz))) & math.MaxUint32
		}
		end := at + time.Millisecond
		return Reading{Start: ticks(at), End: ticks(end), Before: origin.Add(at), After: origin.Add(end + late)}
	}
	for _, c := range []struct {
		rate  float64
		late  time.Duration
		sound bool
	}{
		{rate: 1, sound: true},
		{rate: 1, late: 40 * time.Millisecond, sound: true},
		{rate: 1.05, sound: true},
		{rate: 0.95, sound: true},
		{rate: 1.25},
		{rate: 0.8},
		{rate: 0},
	} {
		err := VerifyRate(reading(0, c.late, c.rate), reading(50*time.Millisecond, c.late, c.rate), timer.Kernel)
		if (err == nil) != c.sound {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
