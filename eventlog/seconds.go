package eventlog

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Seconds is a [time.Duration] that JSON holds as a number of seconds.
type Seconds time.Duration

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(s) }

func (s Seconds) String() string { return s.Duration().String() }

// MarshalJSON implements [encoding/json.Marshaler].
func (s Seconds) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s)/1e9, 'f', -1, 64), nil
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Seconds) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	seconds, err := strconv.ParseFloat(string(text), 64)
	nanos := math.Round(seconds * 1e9)
	switch {
	case err != nil || math.Abs(nanos) > math.MaxInt64:
		return fmt.Errorf("%.40s is not a number of seconds within 292 years", text)
	case nanos == math.MaxInt64: // The longest durations round up to just out of range.
		*s = math.MaxInt64
	default:
		*s = Seconds(nanos)
	}
	return nil
}
