// Package parse reads the values that people type on a command line. Its errors
// say what is wanted, and leave it to the caller to quote what was typed.
package parse

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Text refuses the empty text, which is usually a shell variable that is not set.
func Text(text string) (string, error) {
	if text == "" {
		return "", errors.New("it cannot be empty")
	}
	return text, nil
}

// Destination reads the path of a file that cannot be written as a stream.
func Destination(text string) (string, error) {
	if text == "-" {
		return "", errors.New("this cannot go to standard output; name a file")
	}
	return Text(text)
}

// Int reads a decimal number. Unlike the flag package, it reads 010 as ten.
func Int(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if errors.Is(err, strconv.ErrRange) {
		return 0, errors.New("the number is out of range")
	}
	if err != nil {
		return 0, errors.New("it must be a whole number")
	}
	return n, nil
}

// AtLeast reads a number that is not below least.
func AtLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := Int(text)
		if err == nil && n < least {
			return 0, fmt.Errorf("it must be at least %d", least)
		}
		return n, err
	}
}

// Between reads a number from least to most.
func Between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := AtLeast(least)(text)
		if err == nil && n > most {
			return 0, fmt.Errorf("it must be at most %d", most)
		}
		return n, err
	}
}

// ID reads the id of a job.
func ID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 {
		return 0, errors.New("a job's id is a whole number from 1")
	}
	return id, nil
}

// Seq reads the sequence number of an event. 0 is the point before the first.
func Seq(text string) (int64, error) {
	seq, err := strconv.ParseInt(text, 10, 64)
	if err != nil || seq < 0 {
		return 0, errors.New("an event's sequence number is a whole number from 0")
	}
	return seq, nil
}

// OneOf reads one of the choices, in any case.
func OneOf[T ~string](choices []T) func(string) (T, error) {
	return func(text string) (T, error) {
		if choice := T(strings.ToLower(text)); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("it must be one of %s", strings.Join(Words(choices), ", "))
	}
}

// Words returns choices as they are typed.
func Words[T ~string](choices []T) []string {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return words
}

// List reads items that are separated by commas.
func List[T any](item func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) (items []T, err error) {
		for word := range strings.SplitSeq(text, ",") {
			value, err := item(strings.TrimSpace(word))
			if err != nil {
				return nil, err
			}
			items = append(items, value)
		}
		return items, nil
	}
}

// A Pair is a name with its value.
type Pair struct{ Name, Value string }

// Pairs reads texts like NAME=VALUE, of which no two may have the same name.
// form is what an error calls their shape.
func Pairs(texts []string, form string) ([]Pair, error) {
	pairs, given := make([]Pair, len(texts)), map[string]bool{}
	for i, text := range texts {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return nil, fmt.Errorf("%q is not of the form %s", text, form)
		}
		if given[name] {
			return nil, fmt.Errorf("%q is given twice", name)
		}
		pairs[i], given[name] = Pair{name, value}, true
	}
	return pairs, nil
}
