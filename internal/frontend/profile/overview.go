package profile

import (
	"cmp"
	"fmt"
	"slices"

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
