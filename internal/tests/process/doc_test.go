// Package process_test shares one queue between real processes, and kills and
// freezes them. The processes are this test program, run again in a role, and
// the rewindq command. The tests need Linux.
//
// A longer run of random kills:
//
//	go test ./internal/tests/process -run RandomKills -v -timeout 1h -kills 1000 -seed 7
package process_test
