package profile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/physical/report"
)

// overview is what stands above a graph: totals, where the time went, and the verdicts on hints.
func (g *graph) overview() markup {
	if !g.plan.Measured {
		return element("p", class("legend"), "This plan was not run, so its figures are estimates.") + g.hints() + g.onSpark()
	}
	return element("div", class("overview"), g.totals(), g.slowest(), g.workers()) + g.hints() + g.onSpark()
}

func (g *graph) totals() markup {
	var exchanged, spilled int64
	for _, op := range g.operators {
		exchanged += measuresOf(op).Exchanged
		spilled += measuresOf(op).Spilled
	}
	figure := func(name, value, style string) markup {
		return element("div", element("dt", name), element("dd", class(style), value))
	}
	return element("dl",
		figure("Time", units.Duration(g.plan.Time), ""), figure("Rows", units.Number(g.rows(g.plan.Root)), ""),
		figure("Peak memory", units.Bytes(float64(g.plan.PeakMemory)), ""),
		figure("Shuffles / broadcasts", fmt.Sprintf("%d / %d", g.plan.Shuffles, g.plan.Broadcasts), ""),
		figure("Exchanged", units.Bytes(float64(exchanged)), ""), figure("Spilled", units.Bytes(float64(spilled)), when(spilled > 0, "alarm")))
}

func byTime(a, b *report.Operator) int { return cmp.Compare(measuresOf(a).Time, measuresOf(b).Time) }

func (g *graph) slowest() markup {
	const shown, excerpt = 4, 80
	slowestFirst := slices.SortedStableFunc(slices.Values(g.operators), func(a, b *report.Operator) int { return byTime(b, a) })
	var rows []markup
	for _, op := range slowestFirst[:min(shown, len(slowestFirst))] {
		spent := measuresOf(op).Time
		rows = append(rows, when(spent > 0, element("a", attribute{"href", "#" + g.ids[op]},
			element("span", op.Name, " ", element("code", shorten(g.hide(op.Detail), excerpt))),
			meter(ratio(spent, g.time)), element("span", units.Duration(spent)))))
	}
	return element("div", element("h3", "Slowest operators, summed over the workers"), element("div", class("bars"), rows))
}

// workers draws the time that each worker spent in all operators.
func (g *graph) workers() markup {
	var busy []time.Duration
	for _, op := range g.operators {
		times := measuresOf(op).WorkerTime
		busy = append(busy, make([]time.Duration, max(len(times)-len(busy), 0))...)
		for worker, spent := range times {
			busy[worker] += spent
		}
	}
	if busy == nil {
		return ""
	}
	spread := fmt.Sprintf("%s, busy for %s to %s",
		units.Count(float64(len(busy)), "worker"), units.Duration(slices.Min(busy)), units.Duration(slices.Max(busy)))
	bars := g.workerBars(slices.MaxFunc(g.operators, byTime), busy, spread)
	return element("div", class("workers"), element("h3", "Time of each worker"), bars)
}

// straggler returns the worker that took much longer than any other, and for long enough to matter, or -1.
func (g *graph) straggler(times []time.Duration) int {
	const noticeable, shareOfQuery = 5 * time.Millisecond, 10
	if len(times) < 2 {
		return -1
	}
	sorted := slices.Sorted(slices.Values(times))
	longest, next := sorted[len(times)-1], sorted[len(times)-2]
	if longest-next < max(next/2, noticeable, g.plan.Time/shareOfQuery) {
		return -1
	}
	return slices.Index(times, longest)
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

// fewPieces says why workers could not share a scan evenly, or is "". A gzip file is one piece, or a few if it is kept in memory.
func fewPieces(scan *report.Measures, workers int) string {
	switch {
	case scan.Splits == 1:
		return "one worker, since the file is one piece"
	case scan.Splits > 1 && scan.Splits <= int64(workers) && !scan.HasRowGroups:
		return fmt.Sprintf("uneven, since the input is only %d pieces", scan.Splits)
	}
	return ""
}

// workerBars draws a bar for the time of each worker, most of it spent in op. A straggler takes the place of the caption.
func (g *graph) workerBars(op *report.Operator, times []time.Duration, caption string) markup {
	var bars []markup
	var total time.Duration
	late := g.straggler(times)
	if reason := fewPieces(sourceOf(op), len(times)); late >= 0 && reason != "" {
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

func (g *graph) hints() markup {
	var items []markup
	for _, h := range g.plan.Hints {
		items = append(items, element("li", class(cmp.Or(when(h.Applied, "applied"), "rejected")),
			element("code", g.hide(h.Text)), when(h.Relation != "", " for "+g.hide(h.Relation)), ", line ", h.Line, ": ", g.hide(h.Verdict)))
	}
	return when(items != nil, element("ul", class("hints"), items))
}

func (g *graph) onSpark() markup {
	var items []markup
	for _, difference := range g.plan.OnSpark {
		items = append(items, element("li", g.hide(difference)))
	}
	return when(items != nil, element("div", class("on-spark"), element("h3", "On Spark"), element("ul", items)))
}
