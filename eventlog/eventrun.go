package eventlog

// Run returns the run that holds e alone. Equal events have equal runs.
func (e *Event) Run() Run {
	var b Batch
	b.Append(e)
	return b.AppendRun(nil)
}
