package connect

import (
	"sort"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/session"
)

// pastVariables are the session's variables before a statement changed them. Plan IDs rise as a program makes
// DataFrames, so one with a lower ID than that statement's was made under these values, and keeps them.
type pastVariables struct {
	until  int64
	values *catalog.Variables
}

func (t *translator) variables() (now *catalog.Variables) {
	t.withEngine(func(engine *session.Session) { now = engine.Catalog().Variables().Frozen() })
	return now
}

// noteVariables records what the variables were before the statement with a plan ID, if it has changed them.
func (t *translator) noteVariables(before *catalog.Variables, planID int64) {
	const mostKept = 1000
	if before.Same(t.variables()) {
		return
	}
	t.locked(func() {
		if n := len(t.past); n > 0 && t.past[n-1].until >= planID { // another program has joined the session
			t.past = nil
		}
		if t.past = append(t.past, pastVariables{planID, before}); len(t.past) > mostKept {
			t.past = t.past[1:]
			t.past[0].values = &catalog.Variables{} // older DataFrames then find no variable, and not a wrong value
		}
	})
}

// variablesAt returns a *catalog.Variables, or nil if none has changed since a DataFrame was made.
func (c *client) variablesAt(planID int64) (values any) {
	c.locked(func() {
		if i := sort.Search(len(c.past), func(i int) bool { return c.past[i].until > planID }); i < len(c.past) {
			values = c.past[i].values
		}
	})
	return values
}
