package catalog

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/types"
)

// Variable is one of the session or of a script. Its field has its name, its type and the text of its default.
type Variable struct {
	types.Field
	Value any
	// Unknown is set in a dry run for a value that only a query would give.
	Unknown bool
	IsLocal bool
}

// Variables are those that a session can see. Only the goroutine that runs its statement uses them.
type Variables struct {
	session map[string]*Variable
	casing  types.Casing // the session's
	frozen  bool
	// Frames are those of the enclosing blocks of a script, the innermost last.
	Frames []Frame
}

// Frame is the variables of a block, or the columns of a FOR.
type Frame struct {
	Label     string
	Variables map[string]*Variable // by the Key of their names
}

var sessionQualifier = []string{"system", "session"}

func isSessionQualifier(qualifier []string) bool {
	return len(qualifier) <= 2 && slices.EqualFunc(qualifier, sessionQualifier[2-len(qualifier):], strings.EqualFold)
}

// Key returns the text under which a frame holds a variable.
func (v *Variables) Key(name string) string { return v.casing.Key(name) }

// Find returns the variable that a name means, or nil. from is the view or function that the name is in, which sees no script's.
func (v *Variables) Find(name []string, from *Scope) *Variable {
	qualifier, last := name[:len(name)-1], v.casing.Key(name[len(name)-1])
	for _, frame := range slices.Backward(v.Frames) {
		inReach := len(qualifier) == 0 || len(qualifier) == 1 && frame.Label != "" && strings.EqualFold(qualifier[0], frame.Label)
		if found := frame.Variables[last]; found != nil && inReach && from == nil {
			return found
		}
	}
	switch {
	case !isSessionQualifier(qualifier):
		return nil
	case !v.frozen && from.isPast() && from.past.variables != nil:
		return from.past.variables[last]
	}
	return v.session[last]
}

func (v *Variables) copyOfSession() map[string]*Variable {
	copies := map[string]*Variable{}
	for key, variable := range v.session {
		copies[key] = new(*variable)
	}
	return copies
}

// Frozen returns the session's variables as they are now.
func (v *Variables) Frozen() *Variables {
	return &Variables{session: v.copyOfSession(), casing: v.casing, frozen: true}
}

// Same reports whether both have the same variables of the session, with the same values.
func (v *Variables) Same(other *Variables) bool { return reflect.DeepEqual(v.session, other.session) }

// Require is Find for a variable that must exist.
func (v *Variables) Require(name []string) (*Variable, error) {
	if found := v.Find(name, nil); found != nil {
		return found, nil
	}
	return nil, sqlerr.UnresolvedVariable.New("There is no variable %s.", Quote(name)).Suggest("DECLARE it first.")
}

// Declare adds variables to the innermost block, or else to the session: all of them, or none.
func (v *Variables) Declare(names [][]string, like Variable, replace bool) error {
	if v.session == nil {
		v.session = map[string]*Variable{}
	}
	into := v.session
	if like.IsLocal = len(v.Frames) > 0; like.IsLocal {
		into = v.Frames[len(v.Frames)-1].Variables
	}
	added := map[string]*Variable{}
	for _, name := range names {
		variable := like
		variable.Name = name[len(name)-1]
		key := v.casing.Key(variable.Name)
		switch {
		case like.IsLocal && replace:
			return sqlerr.InvalidVariableDeclarationReplaceLocalVariable.New("A variable of a script cannot be declared with OR REPLACE.")
		case like.IsLocal && len(name) > 1:
			return sqlerr.InvalidVariableDeclarationQualifiedLocalVariable.New("A variable of a script has a name of one part.")
		case !isSessionQualifier(name[:len(name)-1]):
			return sqlerr.UnresolvedVariable.New("A variable belongs to `system`.`session`, so it cannot be named %s.", Quote(name))
		case added[key] != nil:
			return sqlerr.DuplicateVariableNameInsideDeclare.New("The variable `%s` is declared twice.", variable.Name)
		case into[key] != nil && !replace:
			return sqlerr.VariableAlreadyExists.New("There is a variable `%s` already.", variable.Name).Suggest("Use DECLARE OR REPLACE.")
		}
		added[key] = &variable
	}
	maps.Copy(into, added)
	return nil
}

// Drop removes a variable of the session.
func (v *Variables) Drop(name []string, ifExists bool) error {
	key := v.casing.Key(name[len(name)-1])
	switch {
	case isSessionQualifier(name[:len(name)-1]) && v.session[key] != nil:
		delete(v.session, key)
	case !ifExists:
		return sqlerr.VariableNotFound.New("There is no variable %s.", Quote(name))
	}
	return nil
}

// Variables returns those that the session can see.
func (s *Session) Variables() *Variables {
	s.variables.casing = s.settings.Casing()
	return &s.variables
}

// Variables returns those of the session.
func (sn *Snapshot) Variables() *Variables { return sn.session.Variables() }
