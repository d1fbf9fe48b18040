package display

// Fields is a list of labelled values.
type Fields struct{ lines []field }

type field struct{ label, value Span }

// Add adds a value of any number of lines, unless it is empty.
func (f *Fields) Add(label string, style Style, value string) {
	if value != "" {
		f.AddLines(label, style, Lines(value))
	}
}

// AddLines adds lines, with the label beside the first.
func (f *Fields) AddLines(label string, style Style, lines []string) {
	for _, line := range lines {
		f.AddSpan(label, style.Text(line))
		label = ""
	}
}

// AddSpan adds a value of one line.
func (f *Fields) AddSpan(label string, value Span) {
	f.lines = append(f.lines, field{Dim.Text(label), value})
}

// Fields prints the values in a column.
func (p *Printer) Fields(f Fields) {
	width := 0
	for _, line := range f.lines {
		width = max(width, line.label.Width())
	}
	for _, line := range f.lines {
		p.Line(line.label.Pad(width+len(gap)), line.value)
	}
}
