package dashboard

import "testing"

func TestAChartsScaleIsRound(t *testing.T) {
	for n, want := range map[int64]int64{0: 2, 3: 4, 41: 60, 100: 100, 1_234_567: 1_400_000} {
		if got := roundUp(n); got != want {
			t.Errorf("the scale for %d ends at %d, want %d", n, got, want)
		}
	}
}
