package props_test

import (
	"fmt"
	"slices"
)

// The model does not know which workers are connected, and these findings depend on that.
var findingsAboutWorkers = []string{"no_worker", "unknown_task", "worker_silent", "workers_busy", "behind", "due"}

func (m *machine) explain() {
	for _, j := range m.model.jobs {
		what := fmt.Sprintf("Explain(%d)", j.ID)
		got, err := m.q.Explain(m.ctx, j.ID)
		m.must(what, err)
		expect(m, what+".State", got.State, j.State)
		expect(m, what+": whether it has findings", len(got.Findings) > 0, true)
		var codes []string
		for _, finding := range got.Findings {
			if finding.Code == "due" && (!j.dueAt(m.model.now) || len(m.model.holds(j)) > 0) {
				m.fail("%s says that the job is next, but it is not due or is held back", what)
			}
			if !slices.Contains(findingsAboutWorkers, finding.Code) {
				codes = append(codes, finding.Code)
			}
		}
		slices.Sort(codes)
		expect(m, what+": codes", fmt.Sprint(slices.Compact(codes)), fmt.Sprint(m.model.findings(j)))
	}
}
