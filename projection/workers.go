package projection

import "time"

// WorkerInfo is how a worker introduces itself.
type WorkerInfo struct {
	ID          string   `json:"id"` // random, and new each time that it starts
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Process     string   `json:"process"` // equal for workers that die together
	Tasks       []string `json:"tasks"`
	Queues      []string `json:"queues"` // empty means all
	Concurrency int      `json:"concurrency"`
	// Draining is set for a worker that leaves once nothing is due. It gets the jobs of unknown tasks at once.
	Draining bool `json:"draining,omitzero"`
}

// A WorkerStatus says who a worker is and what it is running.
type WorkerStatus struct {
	WorkerInfo
	LastSeen time.Time `json:"last_seen"`
	// Silent is set if it has missed its heartbeats: it may be frozen or cut off.
	Silent  bool         `json:"silent"`
	Running []RunningJob `json:"running"`
}

// A RunningJob is an attempt in a worker's hands.
type RunningJob struct {
	ID        int64     `json:"id"`
	Task      string    `json:"task"`
	Attempt   int       `json:"attempt"`
	StartedAt time.Time `json:"started_at"`
}
