package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"
)

// This file reads the numbers that people type. One that could be read in two ways is refused.

// whole is a whole number within bounds.
type whole struct{ value, least, most uint64 }

// leadingZeros matches those of a padded number, as from seq -w or a date, which Go would take for octal.
var leadingZeros = regexp.MustCompile(`^\+?0*(\d)`)

func (w *whole) Set(text string) error {
	text = leadingZeros.ReplaceAllString(strings.TrimSpace(text), "$1")
	value, err := strconv.ParseUint(text, 0, 64)
	if err != nil || value < w.least || value > w.most {
		return fmt.Errorf("want a whole number of at least %d and at most %d", w.least, w.most)
	}
	w.value = value
	return nil
}

func (w *whole) String() string { return strconv.FormatUint(w.value, 10) }

func wholeOf(c *cli.Context, name string) uint64 { return c.Generic(name).(*whole).value }

// duration is a positive time, such as "1m30s", or a bare number of seconds.
type duration time.Duration

// longestDuration stands for any longer one. It is as good as forever, and deadlines that multiply it do not overflow.
const longestDuration = 10 * 365 * 24 * time.Hour

func (d *duration) Set(text string) error {
	text = strings.TrimSpace(text)
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed <= 0 {
		return errors.New("want a positive time of under 290 years, such as 500ms, 90s or 2h")
	}
	*d = duration(min(parsed, longestDuration))
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func durationOf(c *cli.Context, name string) time.Duration {
	return time.Duration(*c.Generic(name).(*duration))
}

// percent is a number, with or without its sign.
type percent float64

func (p *percent) Set(text string) error {
	number := strings.TrimSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return errors.New("want a percentage, such as 5 or 7.5%")
	}
	*p = percent(value)
	return nil
}

func (p *percent) String() string { return strconv.FormatFloat(float64(*p), 'g', -1, 64) + "%" }

var (
	// groupedBytes matches the one use of a comma that cannot be a decimal one: bytes come whole.
	groupedBytes = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+ *[bB]?$`)
	// fractionOfByte matches such as "1.024", which is 1024 in much of the world.
	fractionOfByte = regexp.MustCompile(`\.\d* *[bB]?$`)
)

// parseSize reads a number of bytes, such as "512" or "1.5KiB". Its error follows a flag's name.
func parseSize(text string) (int, error) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, ",") && !groupedBytes.MatchString(text) {
		return 0, fmt.Errorf("%q is ambiguous, as a comma may mark decimals or thousands: write 1.5KiB or 1536", text)
	}
	bytes, err := humanize.ParseBytes(text)
	if err != nil || fractionOfByte.MatchString(text) {
		return 0, fmt.Errorf("wants a size in whole bytes, such as 0, 512 or 4KiB, not %q", text)
	}
	return int(min(bytes, math.MaxInt)), nil
}
