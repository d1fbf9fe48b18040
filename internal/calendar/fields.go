package calendar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A field is one of the parts of a cron expression.
type field struct {
	name        string
	first, last int
	names       []string // of the values from first on
	wrapsAtLast bool     // last+1 is another way to write first
}

var (
	second  = field{name: "second", last: 59}
	minute  = field{name: "minute", last: 59}
	hour    = field{name: "hour", last: 23}
	day     = field{name: "day", first: 1, last: 31}
	month   = field{name: "month", first: 1, last: 12, names: strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")}
	weekday = field{name: "weekday", last: 6, names: strings.Fields("SUN MON TUE WED THU FRI SAT"), wrapsAtLast: true}
)

// parse returns a bit for each value that a list such as 1,10-20/5 names.
func (f field) parse(list string) (bits uint64, err error) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, step, err := f.parseRange(item)
		if err != nil {
			return 0, err
		}
		size := f.last - f.first + 1
		if to < from { // It runs through the end, as 22-2 does.
			to += size
		}
		for value := from; value <= to; value += step {
			bits |= 1 << (f.first + (value-f.first)%size)
		}
	}
	return bits, nil
}

func (f field) parseRange(item string) (from, to, step int, err error) {
	span, stepText, stepped := strings.Cut(item, "/")
	step = 1
	if stepped {
		n, err := strconv.ParseUint(stepText, 10, 30)
		if err != nil || n == 0 {
			return 0, 0, 0, fmt.Errorf("the step of the %s %q is not a whole number from 1", f.name, item)
		}
		step = int(n)
	}
	if span == "*" || span == "?" {
		return f.first, f.last, step, nil
	}
	fromText, toText, ranged := strings.Cut(span, "-")
	from, err = f.parseValue(fromText)
	switch {
	case err != nil:
	case ranged:
		to, err = f.parseValue(toText)
	case stepped:
		to = max(from, f.last)
	default:
		to = from
	}
	return from, to, step, err
}

func (f field) parseValue(text string) (int, error) {
	if i := slices.Index(f.names, strings.ToUpper(text)); i >= 0 {
		return f.first + i, nil
	}
	most := f.last
	if f.wrapsAtLast {
		most++
	}
	value, err := strconv.Atoi(text)
	if err == nil && value >= f.first && value <= most {
		return value, nil
	}
	if f.names != nil {
		return 0, fmt.Errorf("the %s %q is not from %d to %d, or a name such as %s", f.name, text, f.first, most, f.names[1])
	}
	return 0, fmt.Errorf("the %s %q is not from %d to %d", f.name, text, f.first, most)
}
