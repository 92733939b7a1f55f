package rooms

import (
	"errors"
	"fmt"
	"testing"
)

func slot(t *testing.T, text string) Slot {
	t.Helper()
	s, err := ParseSlot(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func roomWithReview(t *testing.T) *Room {
	t.Helper()
	r := NewRoom(slot(t, "08:00-18:00"))
	if err := r.Book("review", slot(t, "10:00-11:00")); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestParseSlot(t *testing.T) {
	if got, want := slot(t, "09:00 - 10:30"), (Slot{540, 630}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestParseSlotErrors(t *testing.T) {
	for _, text := range []string{"", "09:00", "25:00-26:00", "10:00-09:00"} {
		if _, err := ParseSlot(text); err == nil {
			t.Errorf("ParseSlot(%q) gave no error", text)
		}
	}
}

func TestString(t *testing.T) {
	if got := (Slot{485, 720}).String(); got != "08:05-12:00" {
		t.Errorf("got %q", got)
	}
}

func TestBook(t *testing.T) {
	tests := []struct {
		name, slot string
		want       error
	}{
		{"earlier", "08:30-09:30", nil},
		{"later", "14:00-15:00", nil},
		{"after closing", "17:30-18:30", ErrClosed},
		{"same slot", "10:00-11:00", ErrTaken},
		{"starts during", "10:30-11:30", ErrTaken},
		{"ends during", "09:30-10:30", ErrTaken},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			err := roomWithReview(t).Book("planning", slot(t, tt.slot))
			if !errors.Is(err, tt.want) {
				t.Errorf("Book(%s) = %v, want %v", tt.slot, err, tt.want)
			}
		})
	}
}

func TestCancel(t *testing.T) {
	r := roomWithReview(t)
	if !r.Cancel("review") {
		t.Error("first Cancel found nothing")
	}
	if r.Cancel("review") {
		t.Error("second Cancel found a booking")
	}
}

func TestFree(t *testing.T) {
	got := fmt.Sprint(roomWithReview(t).Free())
	if want := "[08:00-10:00 11:00-18:00]"; got != want {
		t.Errorf("Free() = %s, want %s", got, want)
	}
}
