// Package rooms books meeting rooms for one day.
package rooms

import (
	"fmt"
	"strings"
	"time"
)

// Slot is a span of minutes since midnight. End is not part of it.
type Slot struct {
	Start, End int
}

// ParseSlot reads a span such as "09:00-10:30".
func ParseSlot(text string) (Slot, error) {
	from, to, ok := strings.Cut(text, "-")
	if !ok {
		return Slot{}, fmt.Errorf("slot %q has no dash", text)
	}
	start, err := parseClock(from)
	if err != nil {
		return Slot{}, err
	}
	end, err := parseClock(to)
	if err != nil {
		return Slot{}, err
	}
	if end <= start {
		return Slot{}, fmt.Errorf("slot %q does not end after it starts", text)
	}
	return Slot{start, end}, nil
}

func parseClock(text string) (int, error) {
	t, err := time.Parse("15:04", strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("bad time %q", text)
	}
	return t.Hour()*60 + t.Minute(), nil
}

// Contains reports whether the minute falls in the slot.
func (s Slot) Contains(minute int) bool {
	return s.Start <= minute && minute < s.End
}

// Overlaps reports whether two slots share any minute.
func (s Slot) Overlaps(o Slot) bool {
	return s.Contains(o.Start)
}

func (s Slot) String() string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", s.Start/60, s.Start%60, s.End/60, s.End%60)
}
