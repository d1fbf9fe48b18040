package projection

import "github.com/rewindq/rewindq/eventlog"

// DropBefore deletes the charts and snapshots that lie before a new horizon.
func DropBefore(horizon int64, archive Archive, batch *eventlog.Batch) {
	dropActivity(horizon, archive, batch)
	dropSnapshots(horizon, archive, batch)
}
