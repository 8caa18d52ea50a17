package bench

import (
	"testing"
	"time"
)

func TestBusyHostIsNotASlowTimer(t *testing.T) {
	const late = 20
	var c clocks
	launches := 0
	launch := func() {
		launches++
		host := 1100 * time.Microsecond
		if launches <= late {
			host = 10 * time.Millisecond
		}
		c.record(time.Millisecond, host)
	}
	launch()
	slow := c.staysSlow(time.Minute, launch)
	if slow || launches != late+1 {
		t.Errorf("slow is %v after %d launches, of which %d were late", slow, launches, late)
	}
}

func TestSlowTimerStaysSlow(t *testing.T) {
	var c clocks
	launch := func() { c.record(time.Millisecond, 10*time.Millisecond) }
	launch()
	if !c.staysSlow(time.Millisecond, launch) {
		t.Error("a timer at a tenth of its rate passes")
	}
}
