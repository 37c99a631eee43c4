package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/units"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical"
	"github.com/gsql/gsql/sql"
)

func (in *inspection) unappliedHints() {
	for _, v := range in.Physical.Verdicts() {
		hint, pos := v.Hint, v.Hint.Pos
		if v.Several {
			pos = hint.RelationPos
		}
		if at, ok := in.texts.locate(pos); ok && v.Applied {
			in.found.applied[at.spot()] = true
		}
		if v.Applied {
			continue
		}
		remedy := "Remove the hint, or put it where it can apply."
		switch {
		case hint.FixedName != "":
			remedy = fmt.Sprintf("Write %s, or remove the hint.", hint.FixedName)
		case hint.FixedRelation != "":
			remedy = fmt.Sprintf("Write %s in place of %s.", hint.FixedRelation, hint.Relation)
		case hint.Kind == logical.HintUnknown:
			remedy = "Remove it, or use one of " + strings.Join(binder.HintNames(), ", ") + "."
		}
		problem := "The " + strings.Replace(oneLine(v.Warning().Message), " not applied", " is not applied", 1)
		if !strings.HasSuffix(problem, "?") {
			problem += "."
		}
		f := in.report(pos, ruleHintNotApplied, problem, remedy)
		f.fix, f.idle = in.respell(hint), hint.Problem == "" && !in.reachesJoin(hint)
	}
}

func (in *inspection) reachesJoin(hint *logical.Hint) bool {
	return slices.ContainsFunc(in.Physical.Joins(), func(j physical.JoinChoice) bool {
		return slices.ContainsFunc(slices.Concat(j.Facts.Inputs[logical.Left].Hints, j.Facts.Inputs[logical.Right].Hints), func(h *logical.Hint) bool {
			return h.Pos == hint.Pos && h.RelationPos == hint.RelationPos
		})
	})
}

// isSlipOf reports whether written is a slip of the hand for meant, and for no other candidate as much.
func isSlipOf(written, meant string, candidates []string) bool {
	const mostSlips = 2
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(written), strings.ToLower(name))
	}
	rival := func(name string) bool { return !strings.EqualFold(name, meant) && distance(name) <= distance(meant) }
	return distance(meant) <= min(mostSlips, len(written)/2) && !slices.ContainsFunc(candidates, rival)
}

// respell returns the edit that corrects a hint's name or relation, if there is no doubt what was meant.
func (in *inspection) respell(hint *logical.Hint) *edit {
	if name := nameAt(hint.Pos); hint.FixedName != "" && isSlipOf(name, hint.FixedName, binder.HintNames()) {
		return in.texts.replace(hint.Pos, name, hint.FixedName)
	}
	if hint.FixedRelation == "" {
		return nil
	}
	b := in.texts.blockAt(hint.Pos)
	item := b.item(lastPart(strings.Split(hint.FixedRelation, ".")))
	if item == nil {
		return nil
	}
	var candidates []string
	for _, other := range b.items {
		if other.name != item.name {
			candidates = append(candidates, other.name, other.table)
		}
	}
	written := lastPart(strings.Split(hint.Relation, "."))
	// db1.t for db2.t is no slip of the table's name, but may mean another table.
	if written == item.name || (!isSlipOf(written, item.name, candidates) && !isSlipOf(written, item.table, candidates)) {
		return nil
	}
	if name, ok := b.spelling(item.name); ok {
		return in.texts.replace(hint.RelationPos, nameAt(hint.RelationPos), name)
	}
	return nil
}

// nameAt returns the text of the name at pos, with its dots and quotes.
func nameAt(pos sqlerr.Pos) string {
	text, end, wantsPart := pos.Source.Text[pos.Offset:], 0, true
	for token := range sql.Tokens(text) {
		if !wantsPart && token.Key != "." {
			break
		}
		end, wantsPart = token.Offset+len(token.Text), !wantsPart
	}
	return text[:end]
}

// spelling returns an item's name as the script writes it. It fails for a name that
// is not unique, and for one that a variable gives, which the next run may change.
func (b *block) spelling(name string) (string, bool) {
	item := b.item(name)
	if item == nil {
		return "", false
	}
	from := item.syntax.Position().Offset
	if aliased, ok := item.syntax.(*sql.Aliased); ok {
		from = aliased.Input.Position().Offset
	}
	for token := range sql.Tokens(b.statement.expanded.Text[from:]) {
		if unquoted := strings.Trim(token.Text, "`"); strings.EqualFold(strings.ReplaceAll(unquoted, "``", "`"), name) {
			_, exact := b.statement.unexpand(stretch{from + token.Offset, from + token.Offset + len(token.Text)})
			return token.Text, exact && !strings.Contains(token.Text, "*/")
		}
	}
	return "", false
}

func broadcastHint(name string) string { return "BROADCAST(" + types.QuoteName(name) + ")" }

// addBroadcast returns the edit that hints a side of a join, or nil if no hint can name it.
func (in *inspection) addBroadcast(label logical.Label) *edit {
	const keyword = "SELECT"
	b := in.texts.blockAt(label.Select)
	name, ok := b.spelling(label.Name)
	if !ok {
		return nil
	}
	hint := "BROADCAST(" + name + ")"
	if len(b.Hints) > 0 {
		first := nameAt(b.Hints[0].Pos)
		return in.texts.replace(b.Hints[0].Pos, first, hint+", "+first)
	}
	written := nameAt(b.Pos)
	if !strings.EqualFold(written, keyword) {
		return nil
	}
	return in.texts.replace(b.Pos, written, written+" /*+ "+hint+" */")
}

// redirect returns the edit that turns a hint of one relation into a broadcast of a side, or nil.
func (in *inspection) redirect(hint *logical.Hint, label logical.Label) *edit {
	b := in.texts.blockAt(hint.Pos)
	name, ok := b.spelling(label.Name)
	if target := in.texts.blockAt(label.Select); !ok || target == nil || target.Select != b.Select || hint.Relation == "" {
		return nil
	}
	// The hint's own text is kept but for its two names, so that comments and line breaks stay.
	kind, relation := nameAt(hint.Pos), nameAt(hint.RelationPos)
	offset := hint.RelationPos.Offset - hint.Pos.Offset
	between, after := hint.Text[len(kind):offset], hint.Text[offset+len(relation):]
	if strings.Contains(between+after, ",") {
		return nil
	}
	if hint.Kind != logical.HintBroadcast {
		kind = "BROADCAST"
	}
	return in.texts.replace(hint.Pos, hint.Text, kind+between+name+after)
}

// followed returns the hints that a join obeys, on the given sides.
func followed(j physical.JoinChoice, sides ...logical.Side) (hints []*logical.Hint) {
	for _, side := range sides {
		for _, hint := range j.Facts.Inputs[side].Hints {
			if j.Strategy.Rejected[hint] == "" {
				hints = append(hints, hint)
			}
		}
	}
	return hints
}

// canBroadcast reports whether a BROADCAST hint, as the join's only one, would be followed.
func canBroadcast(j physical.JoinChoice, side logical.Side) bool {
	facts := j.Facts
	facts.Inputs[side].Hints, facts.Inputs[side.Other()].Hints = []*logical.Hint{{Kind: logical.HintBroadcast}}, nil
	return optimizer.ChooseJoin(facts).Hinted
}

func isPartitioned(j physical.JoinChoice) bool {
	return j.Strategy.Algorithm == optimizer.ShuffledHash || j.Strategy.Algorithm == optimizer.SortMerge
}

func size(in optimizer.JoinInput) string {
	return fmt.Sprintf("%s (%s, %s)", in.Name, units.Count(in.Rows, "row"), units.Bytes(in.Bytes))
}

func (in *inspection) broadcastOfLarger(j physical.JoinChoice) {
	const fewestRows, timesLarger = 10_000, 2
	side := j.Strategy.Build
	held, other := j.Facts.Inputs[side], j.Facts.Inputs[side.Other()]
	if held.Rows < fewestRows || held.Weight() < timesLarger*other.Weight() {
		return
	}
	for _, hint := range followed(j, side) {
		if hint.Kind != logical.HintBroadcast {
			continue
		}
		remedy, fix := "Remove the hint.", (*edit)(nil)
		if label := j.Join.Labels[side.Other()]; label.Select.Known() && canBroadcast(j, side.Other()) && in.isCertainlySmall(j, side.Other(), smallBytes) {
			remedy, fix = fmt.Sprintf("Write %s, or remove the hint.", broadcastHint(label.Name)), in.redirect(hint, label)
		}
		problem := fmt.Sprintf("The hint %s broadcasts the larger side: %s against %s.", oneLine(hint.Text), size(held), size(other))
		in.report(hint.Pos, ruleBroadcastLarger, problem, remedy).fix = fix
	}
}

func (in *inspection) shuffleOfTiny(j physical.JoinChoice) {
	hints := followed(j, logical.Left, logical.Right)
	if !isPartitioned(j) || len(hints) == 0 {
		return
	}
	for side := range logical.Side(2) {
		tiny, other, hint := j.Facts.Inputs[side], j.Facts.Inputs[side.Other()], hints[0]
		if !dwarfs(other, tiny) || !canBroadcast(j, side) || !in.isCertainlySmall(j, side, smallBytes) {
			continue
		}
		// NO_BROADCAST forces nothing unless it is on the tiny side, and it is too deliberate to rewrite.
		forbids := hint.Kind == logical.HintNoBroadcast
		if forbids && !slices.Contains(tiny.Hints, hint) {
			continue
		}
		remedy := "Remove the hint."
		if label := j.Join.Labels[side]; label.Select.Known() {
			remedy = fmt.Sprintf("Write %s, or remove the hint.", broadcastHint(label.Name))
		}
		problem := fmt.Sprintf("The hint %s forces a shuffle of %s to join it with the tiny %s.", oneLine(hint.Text), size(other), size(tiny))
		if f := in.report(hint.Pos, ruleShuffleTiny, problem, remedy); !forbids && len(hints) == 1 {
			f.fix = in.redirect(hint, j.Join.Labels[side])
		}
	}
}

func dwarfs(large, small optimizer.JoinInput) bool {
	return large.Rows >= largeRows && small.Rows <= largeRows && large.Rows > lopsided*small.Rows
}

// missingBroadcast finds a side that is small, but that Spark takes to be large.
func (in *inspection) missingBroadcast(j physical.JoinChoice, sparkBytes [2]float64) {
	threshold := float64(j.Facts.Threshold)
	if threshold < 0 || !j.Facts.HasKeys || j.Facts.NullAware || len(followed(j, logical.Left, logical.Right)) > 0 {
		return
	}
	for side := range logical.Side(2) {
		small, other, label := j.Facts.Inputs[side], j.Facts.Inputs[side.Other()], j.Join.Labels[side]
		sparkBroadcasts := sparkBytes[side] <= threshold || (sparkBytes[side.Other()] <= threshold && canBroadcast(j, side.Other()))
		if sparkBroadcasts || label.Name == "" || !dwarfs(other, small) || !canBroadcast(j, side) {
			continue
		}
		pos, remedy, named := j.Join.Pos, "Write /*+ BROADCAST */ after the SELECT of the subquery.", any(in.current.syntax)
		if label.Select.Known() {
			pos, remedy = label.Select, fmt.Sprintf("Write /*+ %s */ after SELECT.", broadcastHint(label.Name))
		}
		if item := in.texts.blockAt(label.Select).item(label.Name); item != nil {
			named = item.syntax
		}
		if in.names.restsOnStored(named) || !in.isCertainlySmall(j, side, threshold) {
			continue
		}
		problem := fmt.Sprintf("Spark would shuffle %s to join it with %s: it estimates %s by size alone, at %s, which is over the broadcast threshold of %s.",
			size(other), size(small), small.Name, units.Bytes(sparkBytes[side]), units.Bytes(threshold))
		f := in.report(pos, ruleSparkShuffle, problem, remedy)
		f.subject, f.fix = label.Name, in.addBroadcast(label)
	}
}
