package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"
)

type settings struct {
	mode                            mode
	features                        []feature
	jobs, delayed, finished, queued int
	small, large                    int
	size                            int
	dimensions                      []dimension
	parts                           []part
	operations                      []operation
	interfaces                      []contender
	keep                            string
	workloads                       []workload
	contenders                      []contender
	runs                            int
	duration                        time.Duration
	backlog                         int
	dir                             string
	chart, cpuProfile               string
}

func parseSettings(args []string) (settings, error) {
	s := settings{
		mode: modes["peers"], operations: operations, interfaces: interfaces, features: features,
		workloads: workloads, contenders: contenders, dimensions: dimensions, parts: parts,
	}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Func("mode", "what to measure: peers, features, latency, interfaces, history, backlog or growth (default peers)", func(name string) error {
		s.mode = modes[name]
		if s.mode.run == nil {
			return fmt.Errorf("there is no %q", name)
		}
		return nil
	})
	choice(flags, "features", &s.features, func(f feature) []string { return []string{f.name} })
	flags.IntVar(&s.jobs, "jobs", 1_000_000, "features: the jobs that one run finishes; 0 runs for -duration. backlog: those that it drains; 0 is all. history: those of a sample")
	flags.IntVar(&s.delayed, "delayed", 1_000_000, "features: the jobs that wait throughout the run named delayed")
	flags.IntVar(&s.finished, "finished", 10_000_000, "history: the jobs in the large queue")
	flags.IntVar(&s.queued, "queued", 10_000_000, "backlog, and the feature of that name: the jobs in the queue")
	flags.IntVar(&s.small, "small", 10_000, "interfaces: the jobs in the small queue")
	flags.IntVar(&s.large, "large", 200_000, "interfaces: the jobs in the large queue")
	flags.IntVar(&s.size, "size", 1000, "growth: the smaller size of most dimensions")
	choice(flags, "dimensions", &s.dimensions, func(d dimension) []string { return []string{d.name} })
	choice(flags, "parts", &s.parts, func(p part) []string { return []string{p.name} })
	choice(flags, "operations", &s.operations, func(o operation) []string { return withFamily(o.name) })
	choice(flags, "interfaces", &s.interfaces, func(c contender) []string { return []string{c.name} })
	flags.StringVar(&s.keep, "keep", "", "history, backlog, interfaces: keep the queues in this `folder`, and use those that are there")
	choice(flags, "workloads", &s.workloads, func(w workload) []string { return withFamily(w.name) })
	choice(flags, "systems", &s.contenders, func(c contender) []string { return []string{c.name} })
	flags.IntVar(&s.runs, "runs", 3, "runs of each system on each workload")
	flags.DurationVar(&s.duration, "duration", time.Second, "length of one run")
	flags.IntVar(&s.backlog, "backlog", 300_000, "the most jobs that are enqueued ahead of a drain")
	flags.StringVar(&s.dir, "dir", ".", "a `folder` on the disk to measure")
	flags.StringVar(&s.chart, "chart", "", "peers: draw the ratios to the best peer in this SVG `file`")
	flags.StringVar(&s.cpuProfile, "cpuprofile", "", "write a CPU profile to this `file`")
	err := flags.Parse(args)
	if err == nil { // Now that the mode is known.
		err = flags.Parse(slices.Concat(s.mode.defaults, args))
	}
	switch {
	case err != nil:
		return s, err
	case flags.NArg() > 0:
		return s, fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	case s.runs < 1 || s.duration <= 0 || min(s.backlog, s.delayed, s.finished, s.queued, s.size) < 1:
		return s, errors.New("-runs, -duration, -backlog, -delayed, -finished, -queued and -size must be above zero")
	case s.small < minMixed || s.large < s.small:
		return s, fmt.Errorf("-small must be at least %d, and -large at least -small", minMixed)
	case s.jobs < 0:
		return s, errors.New("-jobs cannot be negative")
	}
	return s, nil
}

// withFamily lets W4 stand for W4-1, W4-16 and so on.
func withFamily(name string) []string {
	family, _, _ := strings.Cut(name, "-")
	return []string{family, name}
}

// choice defines a flag that narrows items to those that answer to one of a list of names.
func choice[T any](flags *flag.FlagSet, flagName string, items *[]T, namesOf func(T) []string) {
	all := *items
	var known []string
	for _, item := range all {
		known = append(known, namesOf(item)...)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	flags.Func(flagName, "comma-separated `names` out of "+strings.Join(known, ", ")+" (default all, unless the mode has its own)", func(list string) error {
		wanted := strings.Split(list, ",")
		for _, name := range wanted {
			if !slices.Contains(known, name) {
				return fmt.Errorf("there is no %q", name)
			}
		}
		*items = slices.DeleteFunc(slices.Clone(all), func(item T) bool {
			return !slices.ContainsFunc(namesOf(item), func(name string) bool { return slices.Contains(wanted, name) })
		})
		return nil
	})
}
