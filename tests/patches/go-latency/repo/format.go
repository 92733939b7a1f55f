package latency

import (
	"fmt"
	"time"
)

// Short formats a duration for a status line.
func Short(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%dms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}

// Summary describes a histogram in one line.
func Summary(h *Histogram) string {
	if h.total == 0 {
		return "no requests"
	}
	return fmt.Sprintf("n=%d mean=%s p95=%s", h.total, Short(h.Mean()), Short(h.Percentile(95)))
}
