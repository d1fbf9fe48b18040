package index

// Passive makes a new index keep only what a checkpoint stores, which halves the time of
// a replay. No rule or worker may use it until [Index.Activate].
func (x *Index) Passive() { x.passive = true }

// Activate builds the rest, in a time that follows the backlog.
func (x *Index) Activate() {
	x.passive = false
	for _, claim := range x.Claims() {
		x.addClaim(claim)
	}
	x.updateAllHolds()
	x.Jobs.Scan(func(_ int64, job *Job) bool {
		x.track(job)
		return true
	})
}
