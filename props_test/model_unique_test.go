package props_test

// original returns the job that a request repeats, or nil.
func (m *model) original(task string, s settings) *job {
	if j := m.first(func(j *job) bool { return s.idempotent != "" && j.Task == task && j.Idempotent == s.idempotent }); j != nil {
		return j
	}
	return m.uniqueHolder(task, s.unique)
}

func (m *model) uniqueHolder(task, key string) *job {
	return m.first(func(j *job) bool { return key != "" && j.Task == task && j.Unique == key && !j.finished() })
}
