// Package latency summarises response times in fixed memory.
package latency

import (
	"errors"
	"time"
)

// Histogram counts durations in buckets of equal width. The last bucket
// has no upper bound.
type Histogram struct {
	width  time.Duration
	counts []int
	total  int
	sum    time.Duration
}

// New returns a histogram with the given bucket width and bucket count.
func New(width time.Duration, buckets int) (*Histogram, error) {
	if width <= 0 || buckets <= 0 {
		return nil, errors.New("width and buckets must be positive")
	}
	return &Histogram{width: width, counts: make([]int, buckets)}, nil
}

func (h *Histogram) index(d time.Duration) int {
	if d < 0 {
		return 0
	}
	return int(d / h.width)
}

// Observe records one duration.
func (h *Histogram) Observe(d time.Duration) {
	h.counts[h.index(d)]++
	h.total++
	h.sum += d
}

// Counts returns a copy of the bucket counts.
func (h *Histogram) Counts() []int {
	return append([]int(nil), h.counts...)
}

// CountNear returns the count of the bucket that d belongs to.
func (h *Histogram) CountNear(d time.Duration) int {
	return h.counts[h.index(d)]
}

// Mean returns the exact mean, or zero if nothing was recorded.
func (h *Histogram) Mean() time.Duration {
	if h.total == 0 {
		return 0
	}
	return h.sum / time.Duration(h.total)
}

// Percentile returns the lower bound of the bucket holding percentile p.
func (h *Histogram) Percentile(p int) time.Duration {
	rank := (h.total*min(p, 100) + 99) / 100
	seen := 0
	for i, n := range h.counts {
		seen += n
		if n > 0 && seen >= rank {
			return time.Duration(i) * h.width
		}
	}
	return 0
}

// Merge adds the observations of a histogram with the same layout.
func (h *Histogram) Merge(o *Histogram) error {
	if h.width != o.width || len(h.counts) != len(o.counts) {
		return errors.New("histograms have different layouts")
	}
	for i, n := range o.counts {
		h.counts[i] += n
	}
	h.total += o.total
	h.sum += o.sum
	return nil
}
