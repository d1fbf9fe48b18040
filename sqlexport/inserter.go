package sqlexport

import (
	"slices"
	"strings"
)

const (
	insertRows  = 64        // in one statement, which spreads the cost of a call
	insertBytes = 256 << 10 // of text held back for one
)

// An inserter gathers rows for one table into statements.
type inserter struct {
	emit            func(statement)
	oneSQL, manySQL string
	columns         int
	values          row
	bytes           int
}

func newInserter(verb string, columns int, emit func(statement)) *inserter {
	places := "(?" + strings.Repeat(",?", columns-1) + ")"
	one := verb + " VALUES " + places
	return &inserter{emit: emit, oneSQL: one, manySQL: one + strings.Repeat(","+places, insertRows-1), columns: columns}
}

func (in *inserter) add(values row) {
	if in.values == nil {
		in.values = make(row, 0, insertRows*in.columns)
	}
	in.values = append(in.values, values...)
	for _, value := range values {
		text, _ := value.(string)
		in.bytes += len(text)
	}
	if in.full() || in.bytes >= insertBytes {
		in.flush()
	}
}

func (in *inserter) full() bool { return len(in.values) == insertRows*in.columns }

// flush sends less than a full load row by row, so that a table needs only two prepared statements.
func (in *inserter) flush() {
	if in.full() {
		in.emit(statement{sql: in.manySQL, args: in.values})
	} else {
		for values := range slices.Chunk(in.values, in.columns) {
			in.emit(statement{sql: in.oneSQL, args: values})
		}
	}
	in.values, in.bytes = nil, 0
}
