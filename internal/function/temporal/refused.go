package temporal

import (
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/sqlerr"
)

// refusedFunctions are known by name, so that a call gets the reason and not a guess at a misspelling.
func refusedFunctions() []function.Function {
	timeOfDay := func(c *function.Call) (*function.Bound, error) {
		return nil, sqlerr.New("UNSUPPORTED_TIME_TYPE", "`%s` needs the TIME type, which gsql does not support.", c.Name)
	}
	sessions := func(*function.Call) (*function.Bound, error) {
		return nil, sqlerr.Unsupported("session_window").Suggest("Mark the gaps with lag(), and number the sessions with a running sum().")
	}
	return []function.Function{
		entry("make_time(hour, min, sec)", "Not supported: the TIME type, which Spark 4.1 also turns off by default.", 0, function.Many, timeOfDay,
			"current_time", "time", "time_diff", "time_trunc", "to_time", "try_to_time"),
		entry("session_window(time, gap)", "Not supported.", 0, function.Many, sessions),
	}
}
