package profile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/physical/report"
)

// workerTimes returns what each worker spent in some operators.
func workerTimes(operators []*report.Operator) (busy []time.Duration) {
	for _, op := range operators {
		times := measuresOf(op).WorkerTime
		busy = append(busy, make([]time.Duration, max(len(times)-len(busy), 0))...)
		for worker, spent := range times {
			busy[worker] += spent
		}
	}
	return busy
}

// workers draws the time that each worker spent in all operators.
func (g *graph) workers() markup {
	busy := workerTimes(g.operators)
	if busy == nil {
		return ""
	}
	spread := fmt.Sprintf("%s, busy for %s to %s",
		units.Count(float64(len(busy)), "worker"), units.Duration(slices.Min(busy)), units.Duration(slices.Max(busy)))
	bars := g.workerBars(slices.MaxFunc(g.operators, byTime), busy, spread)
	return element("div", class("workers"), element("h3", "Time of each worker"), bars)
}

// leader returns the worker that has the most of something, with that amount and the next worker's.
func leader[T time.Duration | int64](amounts []T) (worker int, most, next T) {
	if len(amounts) < 2 {
		return -1, 0, 0
	}
	sorted := slices.Sorted(slices.Values(amounts))
	most, next = sorted[len(amounts)-1], sorted[len(amounts)-2]
	return slices.Index(amounts, most), most, next
}

// matters reports whether one worker's lead in time is long enough to delay the query.
func (g *graph) matters(lead time.Duration) bool {
	const noticeable, shareOfQuery = 5 * time.Millisecond, 10
	return lead >= max(noticeable, g.plan.Time/shareOfQuery)
}

// straggler returns the worker that took much longer than any other, or -1.
func (g *graph) straggler(times []time.Duration) int {
	if worker, longest, next := leader(times); longest-next >= next/2 && g.matters(longest-next) {
		return worker
	}
	return -1
}

// isWaitedFor reports whether a worker also took longest over all the operators that stream from a source.
// If it did not, the others made up for it by taking more of the rows.
func (g *graph) isWaitedFor(worker int, source *report.Measures) bool {
	streaming := slices.DeleteFunc(slices.Clone(g.operators), func(op *report.Operator) bool { return sourceOf(op) != source })
	last, longest, next := leader(workerTimes(streaming))
	return last == worker && g.matters(longest-next)
}

// sourceOf returns the measures of the operator from which most of an operator's rows stream.
func sourceOf(op *report.Operator) *report.Measures {
	m := measuresOf(op)
	if len(op.Inputs) == 0 || m.Tasks > 0 {
		return m
	}
	byRows := func(a, b *report.Operator) int { return cmp.Compare(measuresOf(a).Rows, measuresOf(b).Rows) }
	return sourceOf(slices.MaxFunc(op.Inputs, byRows))
}

// unevenPieces says why a scan left a worker with more than its share, or is "". A gzip file is one piece unless it is kept in memory.
func unevenPieces(scan *report.Measures, worker int) string {
	busiest, most, next := leader(scan.WorkerRows)
	switch {
	case scan.Splits == 1:
		return "one worker, since the file is one piece"
	case scan.Splits == 0 || scan.HasRowGroups:
		return ""
	case scan.Splits <= int64(len(scan.WorkerRows)):
		return fmt.Sprintf("uneven, since the input is only %d pieces", scan.Splits)
	case busiest == worker && most-next >= next/4:
		return fmt.Sprintf("uneven, since the input's %d pieces cannot be split further", scan.Splits)
	}
	return ""
}

// workerBars draws a bar for the time of each worker, most of it spent in op. A straggler takes the place of the caption.
func (g *graph) workerBars(op *report.Operator, times []time.Duration, caption string) markup {
	var bars []markup
	var total time.Duration
	late, source := g.straggler(times), sourceOf(op)
	if late >= 0 && !g.isWaitedFor(late, source) {
		late = -1
	}
	if reason := unevenPieces(source, late); late >= 0 && reason != "" {
		late, caption = -1, reason
	}
	longest := slices.Max(times)
	for worker, spent := range times {
		total += spent
		bars = append(bars, element("i", class(when(worker == late, "straggler")),
			attribute{"style", "height:" + percent(ratio(spent, longest))},
			attribute{"title", fmt.Sprintf("Worker %d: %s", worker+1, units.Duration(spent))}))
	}
	if late >= 0 {
		caption = fmt.Sprintf("straggler: worker %d, with %s of the time", late+1, percent(ratio(longest, total)))
	}
	return element("footer", element("div", bars), element("span", class(when(late >= 0, "alarm")), caption))
}
