package main

import (
	"iter"
	"strconv"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
)

type format string

const (
	formatTable format = "table"
	formatJSON  format = "json"
)

var formats = []format{formatTable, formatJSON}

// print writes a result as JSON if that was asked for, and otherwise calls text.
func (a *app) print(result any, text func()) error {
	if a.format == formatJSON {
		return a.out.JSON(result)
	}
	text()
	return nil
}

// remark says something about a result to a person. JSON goes without it.
func (a *app) remark(format string, args ...any) {
	if a.format != formatJSON {
		a.out.Linef(format, args...)
	}
}

// A listing is how a command prints many things of one type.
type listing[T any] struct {
	columns []display.Column
	row     func(T) []display.Span
	empty   string // the remark if there are none
	live    bool   // each is printed as soon as it comes
}

// print streams items as a table or as JSON lines, and stops if nobody reads them.
func (l listing[T]) print(a *app, items iter.Seq2[T, error]) error {
	table := a.out.Table(l.columns...)
	defer table.Flush()
	for item, err := range items {
		if err == nil {
			err = a.print(item, func() { table.Row(l.row(item)...) })
		}
		if err != nil {
			return err
		}
		if l.live {
			table.Flush()
			a.out.Flush()
		}
		if err := a.out.Err(); err != nil {
			return err
		}
	}
	if table.Len() == 0 {
		a.remark("%s", l.empty)
	}
	return nil
}

// printAll is print for a result that is already in memory.
func printAll[T any](a *app, items []T, text func()) error {
	if a.format != formatJSON {
		text()
		return nil
	}
	for _, item := range items {
		if err := a.out.JSON(item); err != nil {
			return err
		}
	}
	return nil
}

// each lets a [listing] print a slice.
func each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// withProgress shows label while work goes on, unless it is soon over.
func withProgress[T any](label string, work func(*display.Progress) (T, error)) (T, error) {
	progress := display.StartProgress(label)
	defer progress.Stop()
	return work(progress)
}

var stateStyles = map[queue.State]display.Style{
	queue.Queued:    display.Blue,
	queue.Waiting:   display.Blue,
	queue.Running:   display.Cyan,
	queue.Retrying:  display.Yellow,
	queue.Succeeded: display.Green,
	queue.Failed:    display.Red,
	queue.Dead:      display.Red,
	queue.Cancelled: display.Dim,
}

func stateSpan(state queue.State) display.Span { return stateStyles[state].Text(string(state)) }

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
