package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Clauses joins those that are not empty.
func Clauses(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), "; ")
}

// labelled puts a label before a value, unless that is empty.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

// FirstLine is the first line of text that is not blank.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// Jobs names the first few of some jobs, and is empty if there are none.
func Jobs(ids []int64) string {
	const most = 10
	named := make([]string, min(len(ids), most))
	for i := range named {
		named[i] = strconv.FormatInt(ids[i], 10)
	}
	switch list := strings.Join(named, ", "); {
	case len(ids) <= 1:
		return labelled("job", list)
	case len(ids) > most:
		return fmt.Sprintf("jobs %s and %d more", list, len(ids)-most)
	default:
		return "jobs " + list
	}
}
