package props_test

import (
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/queue"
)

// takeBackup replaces the backup before.
func (m *machine) takeBackup() (path string) {
	path = filepath.Join(m.dir, "backup.db")
	m.must("Backup", m.q.Backup(m.ctx, path))
	return path
}

func (m *machine) readBackup() {
	backup, err := m.openFile(m.takeBackup(), queue.ReadOnly())
	m.must("open the backup", err)
	defer backup.Close()
	m.checkAnswers("in the backup", backup, m.model, m.seq())
	m.checkQuestions("in the backup", backup, m.model)
	m.must("verify the backup", backup.Verify(m.ctx))
}

// restore goes on with a backup in the queue's place, which shows that it also has
// what no question reveals, such as idempotency keys and rate windows.
func (m *machine) restore() {
	backup := m.takeBackup()
	m.t.Log("restoring a backup")
	m.reopenAfter(func() { m.must("restore", os.Rename(backup, m.path())) })
	m.model.restored = true
}
