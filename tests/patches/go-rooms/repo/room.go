package rooms

import (
	"errors"
	"fmt"
	"sort"
)

var (
	ErrClosed = errors.New("outside opening hours")
	ErrTaken  = errors.New("room is taken")
)

type booking struct {
	title string
	slot  Slot
}

// Room holds one day's bookings, in order of their start.
type Room struct {
	hours    Slot
	bookings []booking
}

// NewRoom returns an empty room with the given opening hours.
func NewRoom(hours Slot) *Room {
	return &Room{hours: hours}
}

// Book reserves a slot, unless the room is closed or taken then.
func (r *Room) Book(title string, slot Slot) error {
	if slot.Start < r.hours.Start || slot.End > r.hours.End {
		return ErrClosed
	}
	for _, b := range r.bookings {
		if b.slot.Overlaps(slot) {
			return fmt.Errorf("%w by %s", ErrTaken, b.title)
		}
	}
	r.bookings = append(r.bookings, booking{title, slot})
	sort.Slice(r.bookings, func(i, j int) bool {
		return r.bookings[i].slot.Start < r.bookings[j].slot.Start
	})
	return nil
}

// Cancel removes the first booking with the title, if there is one.
func (r *Room) Cancel(title string) bool {
	for i, b := range r.bookings {
		if b.title == title {
			r.bookings = append(r.bookings[:i], r.bookings[i+1:]...)
			return true
		}
	}
	return false
}

// Free lists the gaps between bookings.
func (r *Room) Free() []Slot {
	var gaps []Slot
	at := r.hours.Start
	for _, b := range r.bookings {
		if b.slot.Start > at {
			gaps = append(gaps, Slot{at, b.slot.Start})
		}
		at = b.slot.End
	}
	if at < r.hours.End {
		gaps = append(gaps, Slot{at, r.hours.End})
	}
	return gaps
}
