package main

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// contender is gsql as it is run.
type contender struct {
	binary string // empty if only DuckDB runs
	flags  []string
}

// process is what one run of gsql printed and took.
type process struct {
	output    string
	wall, cpu time.Duration
	peakMB    int64
}

func (c contender) run(script, folder string) (process, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.binary, append([]string{"--format", "jsonl"}, c.flags...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(script), &stdout, &stderr
	cmd.Env = append(os.Environ(), "TZ=UTC")
	cmd.Dir = folder
	start := time.Now()
	peakMB, err := runWatchingMemory(cmd)
	if err != nil {
		return process{}, fmt.Errorf("%w: %s", err, stderr.String())
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return process{output: stdout.String(), wall: time.Since(start), cpu: cpu, peakMB: peakMB}, nil
}

type result struct {
	duck, gsql float64 // seconds
	peakMB     int64
}

func race(db *sql.DB, gsql contender, views string, q query, runs int) (result, error) {
	best := result{duck: math.Inf(1), gsql: math.Inf(1)}
	for range runs {
		r, err := raceOnce(db, gsql, views, q)
		if err != nil {
			return best, err
		}
		best = result{duck: min(best.duck, r.duck), gsql: min(best.gsql, r.gsql), peakMB: max(best.peakMB, r.peakMB)}
	}
	return best, nil
}

// newScratch returns an empty folder, and what removes it.
func newScratch() (folder string, remove func()) {
	folder = must(os.MkdirTemp("", "gsql-bench"))
	return folder, func() { must(0, os.RemoveAll(folder)) }
}

func raceOnce(db *sql.DB, gsql contender, views string, q query) (result, error) {
	scratch, remove := newScratch()
	defer remove()
	q = q.with("{scratch}", scratch)
	start := time.Now()
	want, err := duckRows(db, q.sql)
	if err != nil {
		return result{}, fmt.Errorf("DuckDB: %w", err)
	}
	r := result{duck: time.Since(start).Seconds()}
	if gsql.binary == "" {
		return r, nil
	}
	p, err := gsql.run(q.script(views), scratch)
	if err != nil {
		return r, err
	}
	r.gsql, r.peakMB = p.wall.Seconds(), p.peakMB
	got, err := jsonRows(p.output)
	if q.written != nil {
		want = must(duckRows(db, checksum(scratch, q.written.duck)))
		got, err = duckRows(db, checksum(scratch, q.written.gsql))
	}
	if err != nil {
		return r, err
	}
	return r, sameRows(want, got)
}

var (
	parallelTime = regexp.MustCompile(`Parallel time: (\S+)\. `)
	definesView  = regexp.MustCompile(`(?i)^\s*CREATE (OR REPLACE )?TEMP(ORARY)? VIEW`)
)

// cpuUse is some processes' CPU time, and the part of it outside parallel tasks, start-up and planning included.
type cpuUse struct{ serial, all time.Duration }

func (u cpuUse) String() string {
	return fmt.Sprintf("%4.1f%% serial", 100*float64(u.serial)/float64(u.all))
}

// measureCPU runs a query up to its first statement that is no view, and returns the run with the least serial time.
func measureCPU(gsql contender, views string, q query, runs int) (cpuUse, error) {
	var best cpuUse
	for run := range runs {
		use, err := measureCPUOnce(gsql, views, q)
		if err != nil {
			return best, err
		}
		if run == 0 || use.serial < best.serial {
			best = use
		}
	}
	return best, nil
}

func measureCPUOnce(gsql contender, views string, q query) (cpuUse, error) {
	scratch, remove := newScratch()
	defer remove()
	statements := strings.Split(q.with("{scratch}", scratch).script(""), ";\n")
	first := max(0, slices.IndexFunc(statements, func(s string) bool { return !definesView.MatchString(s) }))
	statements[first] = "EXPLAIN ANALYZE " + statements[first]
	p, err := gsql.run(views+strings.Join(statements[:first+1], ";\n"), scratch)
	if err != nil {
		return cpuUse{}, err
	}
	found := parallelTime.FindStringSubmatch(p.output)
	if found == nil {
		return cpuUse{}, errors.New("EXPLAIN ANALYZE gave no parallel time")
	}
	parallel, err := time.ParseDuration(found[1])
	return cpuUse{serial: p.wall - parallel, all: p.cpu}, err
}

// runWatchingMemory samples the child's own high-water mark. Its rusage would
// not do: a child starts with the mark of this process, which holds DuckDB.
func runWatchingMemory(cmd *exec.Cmd) (peakMB int64, err error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case err := <-done:
			return peakMB, err
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
				peakMB = must(strconv.ParseInt(strings.Fields(rest)[0], 10, 64)) / 1024
			}
		}
	}
}
