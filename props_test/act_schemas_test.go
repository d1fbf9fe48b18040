package props_test

import "fmt"

func (m *machine) setSchema() {
	task, s := pick(m.t, "task", taskNames...), pick(m.t, "schema", noMangoes, onlyObjects, noSchema)
	var text []byte
	if s != noSchema {
		text = []byte(s)
	}
	m.setting(fmt.Sprintf("SetSchema(%s, %s)", task, s), m.q.SetSchema(m.ctx, task, text), func() { m.model.setSchema(task, s) })
	m.awaitTicks() // A schedule may no longer be held.
}
