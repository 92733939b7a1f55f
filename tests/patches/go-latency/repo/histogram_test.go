package latency

import (
	"reflect"
	"testing"
	"time"
)

const ms = time.Millisecond

func filled(t *testing.T, samples ...time.Duration) *Histogram {
	t.Helper()
	h, err := New(100*ms, 5)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range samples {
		h.Observe(d)
	}
	return h
}

func TestNewRefusesZeroWidth(t *testing.T) {
	if _, err := New(0, 5); err == nil {
		t.Error("want an error")
	}
}

func TestObserve(t *testing.T) {
	got := filled(t, 20*ms, 99*ms, 100*ms, 450*ms).Counts()
	if want := []int{2, 1, 0, 0, 1}; !reflect.DeepEqual(got, want) {
		t.Errorf("Counts() = %v, want %v", got, want)
	}
}

func TestCountNear(t *testing.T) {
	if got := filled(t, 110*ms, 190*ms, 300*ms).CountNear(150 * ms); got != 2 {
		t.Errorf("CountNear = %d, want 2", got)
	}
}

func TestPercentile(t *testing.T) {
	h := filled(t, 10*ms, 120*ms, 130*ms, 390*ms)
	for p, want := range map[int]time.Duration{25: 0, 50: 100 * ms, 99: 300 * ms} {
		if got := h.Percentile(p); got != want {
			t.Errorf("Percentile(%d) = %v, want %v", p, got, want)
		}
	}
}

func TestMerge(t *testing.T) {
	h := filled(t, 100*ms)
	if err := h.Merge(filled(t, 300*ms)); err != nil {
		t.Fatal(err)
	}
	if got := h.Mean(); got != 200*ms {
		t.Errorf("Mean() = %v, want 200ms", got)
	}
}

func TestShort(t *testing.T) {
	if got := Short(1500 * ms); got != "1.5s" {
		t.Errorf("Short = %q, want 1.5s", got)
	}
}

func TestSummary(t *testing.T) {
	if got, want := Summary(filled(t, 50*ms, 250*ms)), "n=2 mean=150ms p95=200ms"; got != want {
		t.Errorf("Summary = %q, want %q", got, want)
	}
}

func TestSlowRequest(t *testing.T) {
	got := filled(t, 40*ms, 560*ms).Counts()
	if want := []int{1, 0, 0, 0, 1}; !reflect.DeepEqual(got, want) {
		t.Errorf("Counts() = %v, want %v", got, want)
	}
}
