// Package faults_test puts real processes under load and then fills their disk,
// fails their syncs, cuts their power or just leaves them running.
//
// What needs root and loop devices is run by scripts/faults. The soak runs with:
//
//	go test ./internal/tests/faults -run Soak -v -soak 20m -timeout 30m
package faults_test
