package props_test

import "slices"

// A feature is a part of job control. Each run turns on only some, since with all
// of them at once few jobs would ever start, and with none the core is tested alone.
type feature string

const (
	core       feature = ""
	uniqueKeys feature = "unique keys"
	keys       feature = "keys"
	limits     feature = "limits"
	parents    feature = "parents"
	schedules  feature = "schedules"
	steps      feature = "steps"
	bulk       feature = "bulk changes"
	schemas    feature = "schemas"
)

var allFeatures = []feature{uniqueKeys, keys, limits, parents, schedules, steps, bulk, schemas}

func (m *machine) uses(f feature) bool { return f == core || slices.Contains(m.features, f) }

// featureActions join the core's in the runs that use their feature.
var featureActions = map[feature][]action{
	uniqueKeys: {
		{"enqueue again", 3, (*machine).enqueueAgain},
		{"retry after a successor", 1, (*machine).retryAfterSuccessor},
		{"enqueue again after a prune", 1, (*machine).enqueueAgainAfterPrune},
	},
	keys:    {{"crowd a key", 2, (*machine).crowdAKey}},
	parents: {{"enqueue a graph", 3, (*machine).enqueueGraph}, {"heal a pipeline", 2, (*machine).healAPipeline}},
	limits: {
		{"set a limit", 3, (*machine).setLimit},
		{"pause or resume", 2, (*machine).pauseOrResume},
		{"run into a limit", 3, (*machine).runIntoALimit},
	},
	schedules: {
		{"set a schedule", 3, (*machine).setSchedule},
		{"remove a schedule", 1, (*machine).removeSchedule},
		{"be down", 1, (*machine).beDown},
		{"prune what a schedule fired", 1, (*machine).pruneTicks},
	},
	steps:   {{"step", 3, (*machine).step}, {"step in two attempts", 3, (*machine).stepInTwoAttempts}},
	bulk:    {{"retry all", 3, (*machine).retryAll}, {"cancel all", 2, (*machine).cancelAll}},
	schemas: {{"set a schema", 2, (*machine).setSchema}},
}
