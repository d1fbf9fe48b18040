package display

// sampleRows is how many rows a table holds back to choose its widths.
const sampleRows = 1000

const (
	gap      = "  "
	narrowed = 12 // the least width of a column that gives way to the screen
)

// A Column describes one column of a table.
type Column struct {
	Title string
	Right bool // aligned on the right, as numbers are
	Min   int  // room for rows that come after the widths are chosen
	Max   int  // if set, longer cells are clipped, and the column gives way on a narrow screen
}

// A Table prints aligned rows in bounded memory. One without rows prints nothing.
type Table struct {
	printer *Printer
	columns []Column
	held    [][]Span
	widths  []int // nil until the first row is printed
	rows    int
}

// Table starts a table, which [Table.Flush] ends.
func (p *Printer) Table(columns ...Column) *Table { return &Table{printer: p, columns: columns} }

// Row adds a row, with a cell for each column.
func (t *Table) Row(cells ...Span) {
	for i, column := range t.columns {
		if column.Max > 0 {
			cells[i] = cells[i].Clip(column.Max)
		}
	}
	t.rows++
	t.held = append(t.held, cells)
	if len(t.held) == sampleRows {
		t.Flush()
	}
}

// Len is the number of rows added.
func (t *Table) Len() int { return t.rows }

// Flush prints the rows that are held back. Later rows may widen a column.
func (t *Table) Flush() {
	if len(t.held) == 0 {
		return
	}
	if t.widths == nil {
		titles := make([]Span, len(t.columns))
		t.widths = make([]int, len(t.columns))
		for i, column := range t.columns {
			titles[i], t.widths[i] = Dim.Text(column.Title), column.Min
		}
		t.held = append([][]Span{titles}, t.held...)
	}
	for _, row := range t.held {
		for i, cell := range row {
			t.widths[i] = max(t.widths[i], cell.Width())
		}
	}
	t.fitScreen()
	for _, row := range t.held {
		t.print(row)
	}
	t.held = nil
}

func (t *Table) fitScreen() {
	total := len(gap) * (len(t.widths) - 1)
	for _, width := range t.widths {
		total += width
	}
	for ; t.printer.Width > 0 && total > t.printer.Width; total-- {
		widest, most := -1, narrowed
		for i, width := range t.widths {
			if t.columns[i].Max > 0 && width > most {
				widest, most = i, width
			}
		}
		if widest < 0 {
			return
		}
		t.widths[widest]--
	}
}

func (t *Table) print(row []Span) {
	line := make([]Span, 0, 2*len(row))
	for i, cell := range row {
		cell = cell.Clip(t.widths[i])
		if t.columns[i].Right {
			cell = cell.PadLeft(t.widths[i])
		}
		line = append(line, cell.Pad(t.widths[i]), Span{text: gap})
	}
	t.printer.Line(line...)
}
