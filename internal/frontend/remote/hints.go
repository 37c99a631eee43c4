package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// A writtenHint is a hint in the text, as it concerns one relation.
type writtenHint struct {
	*sql.Hint
	strategy string // empty unless Spark has a join hint of this name
	relation string // empty if it names none
}

// strategies are the kinds of hint that Spark has for joins.
var strategies = map[logical.HintKind]string{
	logical.HintBroadcast: broadcast, logical.HintMerge: merge, logical.HintShuffleHash: shuffleHash, logical.HintReplicate: replicate,
}

// writtenHints returns the hints of src, without those about partitioning.
func writtenHints(src *sqlerr.Source) []writtenHint {
	var all []writtenHint
	for comment := range sql.HintComments(src) {
		first := len(all)
		for _, hint := range comment {
			for _, written := range perRelation(hint) {
				if written.strategy == "" || !slices.ContainsFunc(all[first:], written.isLike) {
					all = append(all, written)
				}
			}
		}
	}
	return all
}

func perRelation(hint *sql.Hint) []writtenHint {
	kind := binder.HintKind(hint.Name)
	whole := writtenHint{Hint: hint, strategy: strategies[kind]}
	switch {
	case kind == logical.HintPartitioning:
		return nil
	case kind == logical.HintUnknown || kind == logical.HintRange || len(hint.Args) == 0:
		return []writtenHint{whole}
	}
	var each []writtenHint
	for _, arg := range hint.Args {
		switch arg := arg.(type) {
		case *sql.Name:
			whole.relation = strings.Join(arg.Parts, ".")
		case *sql.Literal:
			whole.relation = fmt.Sprint(arg.Value)
		}
		each = append(each, whole)
	}
	return each
}

func (h writtenHint) isLike(other writtenHint) bool {
	return h.strategy == other.strategy && strings.EqualFold(h.relation, other.relation)
}

// checkHints asks Spark for the plan of a statement that has hints, which runs nothing,
// and returns a warning for each hint that the plan does not follow.
func (c *Client) checkHints(ctx context.Context, s *statement) ([]*sqlerr.Error, error) {
	hints := writtenHints(s.src)
	if len(hints) == 0 {
		return nil, nil
	}
	query := s.query()
	if query == nil {
		return nil, nil
	}
	p, err := c.readPlan(ctx, *query)
	if failure, ok := errors.AsType[*sqlerr.Error](err); ok && !c.strictHints && !c.lost && ctx.Err() == nil {
		// Most likely the statement is wrong, and running it gives the better error.
		warning := sqlerr.HintNotApplied.New("hints not checked: %s", failure.Message)
		return []*sqlerr.Error{warning.At(hints[0].Pos)}, nil
	}
	if err != nil {
		return nil, err
	}
	warnings := unapplied(hints, p, s.defines("VIEW"))
	if c.strictHints && len(warnings) > 0 {
		return nil, sqlerr.HintNotApplied.New("Under --strict-hints this is an error: %s", warnings[0].Message).At(warnings[0].Pos)
	}
	return warnings, nil
}

// unapplied returns the warnings. A hint in a view may be meant for the joins of the view's users.
func unapplied(hints []writtenHint, p *plan, inView bool) []*sqlerr.Error {
	if p.verdicts != "" {
		return toldUnapplied(hints, p.verdicts, inView)
	}
	bound := p.judgeHints()
	var warnings []*sqlerr.Error
	for i, hint := range hints {
		var reason string
		switch {
		case hint.strategy != "":
			reason = hint.verdict(bound, countFunc(hints[:i], hint.isLike), countFunc(hints, hint.isLike))
		case binder.HintKind(hint.Name) == logical.HintRange:
			reason = "Apache Spark has no hint " + hint.Name + ", which is Databricks' own"
		case binder.HintKind(hint.Name) == logical.HintUnknown:
			reason = "Spark has no hint " + hint.Name
			if nearest := sqlerr.Nearest(hint.Name, binder.HintNames()); nearest != "" {
				reason += ", but has " + nearest
			}
		case p.broadcasts(hint.relation):
			reason = "Spark ignores it, and plans a broadcast"
		}
		if reason != "" && (reason != reasonNoJoin || !inView) {
			warnings = append(warnings, hint.warning(reason))
		}
	}
	return warnings
}

var toldVerdict = pattern(`(?m)^(.*?)(?:, line \d+)?: (not applied.*)`)

// toldUnapplied is unapplied for gsql serve, which judges hints itself.
func toldUnapplied(hints []writtenHint, verdicts string, inView bool) (warnings []*sqlerr.Error) {
	for _, told := range toldVerdict().FindAllStringSubmatch(verdicts, -1) {
		subject, verdict := told[1], told[2]
		hint := hints[max(0, slices.IndexFunc(hints, func(h writtenHint) bool { return strings.HasPrefix(subject, h.Text) }))]
		if !inView || hint.strategy == "" || strings.HasPrefix(verdict, "not applied to join") {
			warnings = append(warnings, sqlerr.HintNotApplied.New("hint %s %s", subject, verdict).At(hint.Pos))
		}
	}
	return warnings
}

// verdict says why h is not applied, or is empty. Spark's plan has no positions, so of
// the count hints that ask the same for the same name, h is known only by its rank.
func (h writtenHint) verdict(bound []*boundHint, rank, count int) string {
	var own []*boundHint
	overridden := false
	for _, b := range bound {
		if len(b.inputs) != 1 {
			continue
		}
		target := b.inputs[0]
		for target.name == "ResolvedHint" && len(target.inputs) == 1 {
			target = target.inputs[0]
		}
		if target.isNamed(h.relation) || h.relation == "" && target.name != "SubqueryAlias" {
			overridden = true
			if b.strategy == h.strategy {
				own = append(own, b)
			}
		}
	}
	switch {
	case countFunc(own, func(b *boundHint) bool { return b.reason == "" }) >= count:
		return ""
	case rank < len(own):
		return own[rank].reason
	case overridden && len(own) == 0:
		return reasonOverridden
	case h.relation == "":
		return reasonNoJoin
	}
	return "Spark finds no relation " + h.relation + " in the FROM of its SELECT"
}

func (h writtenHint) warning(reason string) *sqlerr.Error {
	subject := h.Text
	if h.relation != "" && len(h.Args) > 1 {
		subject += ", for " + h.relation + ","
	}
	return sqlerr.HintNotApplied.New("hint %s not applied: %s", subject, reason).At(h.Pos)
}

func countFunc[T any](items []T, matches func(T) bool) int {
	count := 0
	for _, item := range items {
		if matches(item) {
			count++
		}
	}
	return count
}
