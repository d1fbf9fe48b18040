package traceback

import "testing"

func TestOnlyAChainedTracebackHasAnOrigin(t *testing.T) {
	raised := func(exception string) string {
		return "Traceback (most recent call last):\n  File \"job.py\", line 2, in run\n" + exception + "\n"
	}
	const (
		direct = "\nThe above exception was the direct cause of the following exception:\n\n"
		during = "\nDuring handling of the above exception, another exception occurred:\n\n"
	)
	chain := raised("OSError: reset") + direct + raised("RuntimeError: no page")
	for text, want := range map[string]string{
		chain + direct + raised("KeyError: 7"):       "KeyError: 7 … OSError: reset",
		chain + during + raised("KeyError: 7"):       "KeyError: 7",
		chain + "going on\n" + raised("KeyError: 7"): "KeyError: 7",
	} {
		if got := Cause(text); got != want {
			t.Errorf("got %q, want %q, of:\n%s", got, want, text)
		}
	}
}
