package forecast

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/optimizer"
)

// Differences says how the plan differs from gsql's own, which has those joins in q and that many shuffles.
func (p *Plan) Differences(q *logical.Query, joins []optimizer.JoinChoice, shuffles int) (lines []string) {
	unmatched := map[string]int{}
	for _, j := range joins {
		unmatched[outline(q, j)]++
	}
	for _, j := range p.Joins {
		own := outline(p.Query, j.JoinChoice)
		if _, inGSQL := unmatched[own]; inGSQL && (unmatched[own] > 0 || !j.Strategy.Algorithm.Shuffles()) {
			unmatched[own]--
			continue
		}
		left, right := j.Facts.Inputs[logical.Left].Name, j.Facts.Inputs[logical.Right].Name
		line := fmt.Sprintf("%s with %s is a %s: %s %s", left, right, j.Strategy.Algorithm, j.Strategy.Reason, p.advice(j))
		if !slices.Contains(lines, strings.TrimSpace(line)) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	if lines != nil || p.Shuffles > shuffles {
		lines = append(lines, "Spark's plan has "+p.shuffleText()+". EXPLAIN SPARK shows it.")
	}
	return lines
}

func (p *Plan) shuffleText() string {
	all := units.Count(float64(p.Shuffles), "shuffle")
	switch p.joinShuffles {
	case p.Shuffles:
		return all
	case 0:
		return all + ", which no join hint can remove"
	}
	return fmt.Sprintf("%s, %d of them for joins", all, p.joinShuffles)
}

// outline identifies a join across two plans that order their joins differently: by its algorithm, and the tables that it broadcasts.
func outline(q *logical.Query, j optimizer.JoinChoice) string {
	if !j.Strategy.Algorithm.Broadcasts() {
		return j.Strategy.Algorithm.String()
	}
	tables := map[string]bool{}
	visited := map[int]bool{}
	var visit func(n logical.Node)
	visit = func(n logical.Node) {
		switch n := n.(type) {
		case *logical.Scan:
			tables[n.Name] = true
		case *logical.Shared:
			if !visited[n.Subplan] {
				visited[n.Subplan] = true
				logical.Walk(q.Subplans[n.Subplan].Root, visit)
			}
		}
	}
	logical.Walk(j.Join.Inputs[j.Strategy.Build], visit)
	return fmt.Sprint(j.Strategy.Algorithm, tables)
}
