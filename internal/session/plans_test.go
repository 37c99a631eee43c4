package session

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/report"
	"github.com/gsql/gsql/sql"
)

var updatePlans = flag.Bool("update", false, "rewrite the golden plans in testdata/sql/plans")

// A golden file is a script in which each statement's output follows it, on lines with this mark.
const outputMark = "--|"

// noise matches the figures that depend on the clock or on the layout of buffers and files. "0 B" is kept.
var noise = regexp.MustCompile(`([Tt]ime: |FileBytes=)[\d.]+[mµn]?s?|((?:[Pp]eak memory[a-z ]*|exchanged|spilled): )[1-9][\d.]* \w*B`)

func TestPlans(t *testing.T) {
	for name, memory := range map[string]int64{
		"hints": plentyOfMemory, "explain": plentyOfMemory, "statistics": plentyOfMemory, "adaptive": 4 << 20,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := plansSession(t, Options{MemoryLimit: memory})
			checkGolden(t, name, func(statement string) string { return outputOf(t, s, statement) })
		})
	}
}

// TestPlansOfRules also records which rules changed each plan, and wants a case for every rule.
func TestPlansOfRules(t *testing.T) {
	var s *Session
	var trees []string
	draw := func(q *logical.Query) string {
		isScaled := func(n logical.Node) bool { counted, ok := n.(*logical.Counted); return ok && counted.Scale != 0 }
		return fmt.Sprint(logicalTree(q, nil, expr.Printer{Zone: time.UTC}), logical.Any(q.Root, isScaled))
	}
	afterRule := func(_ optimizer.Rule, _, q *logical.Query) {
		if s != nil {
			trees = append(trees, draw(q))
		}
	}
	s = plansSession(t, Options{MemoryLimit: plentyOfMemory, Optimizer: optimizer.Options{AfterRule: afterRule}})
	covered := map[string]bool{}
	checkGolden(t, "rules", func(statement string) string {
		trees = nil
		r := mustRun(t, s, statement)
		if !r.statement.IsPlan {
			return ""
		}
		var fired []string
		before := draw(r.statement.Query().Analyzed)
		for i, rule := range optimizer.Rules {
			if trees[i] != before && !slices.Contains(fired, rule.Name) {
				fired = append(fired, rule.Name)
				covered[rule.Name] = true
			}
			before = trees[i]
		}
		tree, _, _ := strings.Cut(strings.TrimPrefix(r.text, "== Physical Plan ==\n"), "\n== Joins ==")
		tree, _, _ = strings.Cut(tree, "\n== On Spark ==")
		return fmt.Sprintf("%sRules: %v", tree, fired)
	})
	for _, rule := range optimizer.Rules {
		if !covered[rule.Name] && !slices.Contains(rule.Only, optimizer.Spark) && rule.Name != "UseDeclaredSizes" {
			t.Errorf("rules.sql has no plan that %s changes", rule.Name)
		}
	}
}

func goldenPath(name string) string { return filepath.Join(suiteDir, "plans", name+".sql") }

func readGolden(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(goldenPath(name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// plansSession has the tables of tables.sql, and one worker so that every run is the same.
func plansSession(t *testing.T, o Options) *Session {
	o.Threads = 1
	s := newSession(t, o)
	for statement := range sql.Split("tables.sql", readGolden(t, "tables")) {
		mustRun(t, s, statement.Text)
	}
	return s
}

// outputOf returns a statement's plan or rows, and its warnings.
func outputOf(t *testing.T, s *Session, statement string) string {
	r := mustRun(t, s, statement)
	text := noise.ReplaceAllString(r.text, "$1$2#")
	if !r.statement.IsPlan && r.rows != nil {
		text = strings.Join(r.rows, "\n") + "\n"
	}
	for _, warning := range r.statement.Warnings() {
		text += "Warning: " + warning.Message + "\n"
	}
	return text
}

func checkGolden(t *testing.T, name string, output func(statement string) string) {
	var updated strings.Builder
	for block := range strings.SplitSeq(strings.TrimSpace(readGolden(t, name)), "\n\n") {
		got := runBlock(block+"\n", output)
		if got != block+"\n" && !*updatePlans {
			t.Errorf("%s.sql differs; if the change is right, run with -update\nwant:\n%s\ngot:\n%s", name, block, got)
		}
		updated.WriteString("\n" + got)
	}
	if *updatePlans {
		if err := os.WriteFile(goldenPath(name), []byte(updated.String()[1:]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// runBlock returns some lines of a golden file with fresh output.
func runBlock(block string, output func(statement string) string) string {
	var got strings.Builder
	statement := ""
	for line := range strings.Lines(block) {
		if strings.HasPrefix(line, outputMark) {
			continue
		}
		got.WriteString(line)
		if !strings.HasPrefix(line, "--") {
			statement += line
		}
		if text, isWhole := strings.CutSuffix(statement, ";\n"); isWhole {
			for printed := range strings.Lines(output(text)) {
				got.WriteString(strings.TrimSpace(outputMark+" "+printed) + "\n")
			}
			statement = ""
		}
	}
	return got.String()
}

func TestHotKeyIsSpread(t *testing.T) {
	const rows, mostOfOneTask = 400_000, 0.15
	// A fifth of the rows have even keys. Half of those have a match, and half of the users have none.
	const hot, matched, idleUsers = rows * 4 / 5, rows*4/5 + rows/10, 500
	joins := map[string]int{
		"JOIN": matched, "LEFT JOIN": rows, "RIGHT JOIN": matched + idleUsers, "FULL JOIN": rows + idleUsers,
		"SEMI JOIN": matched, "ANTI JOIN": rows - matched,
	}
	s := newSession(t, Options{Threads: 8, MemoryLimit: plentyOfMemory, Measure: true})
	mustRun(t, s, "CREATE TEMP VIEW users AS SELECT id AS user_id FROM range(500, 1500)")
	check := func(t *testing.T, hint, join string, want int) {
		r := mustRun(t, s, fmt.Sprintf("SELECT /*+ %s(u) */ count(*) FROM payments p %s users u ON p.user_id = u.user_id", hint, join))
		if r.rows[0] != fmt.Sprintf("[%d]", want) {
			t.Errorf("got %s rows, want %d", r.rows[0], want)
		}
		op := findJoin(r.statement.Plan().Root)
		if op.Name != map[string]string{"SHUFFLE_HASH": "ShuffledHashJoin", "MERGE": "SortMergeJoin"}[hint] {
			t.Errorf("ran as %s", op.Name)
		}
		if m := op.Measures; m.Tasks == 0 || m.LargestTask > mostOfOneTask {
			t.Errorf("the largest of %d tasks had %.0f%% of the rows", m.Tasks, 100*m.LargestTask)
		}
	}
	setHotKey := func(key string) {
		const view = "CREATE OR REPLACE TEMP VIEW payments AS SELECT if(id %% 5 > 0, %s, id DIV 5 %% 1000) AS user_id FROM range(%d)"
		mustRun(t, s, fmt.Sprintf(view, key, rows))
	}
	for _, hint := range []string{"SHUFFLE_HASH", "MERGE"} {
		setHotKey("777")
		for join, want := range joins {
			t.Run(hint+"/"+join, func(t *testing.T) { check(t, hint, join, want) })
		}
		setHotKey("NULL")
		t.Run(hint+"/NULL keys", func(t *testing.T) { check(t, hint, "ANTI JOIN", joins["ANTI JOIN"]+hot) })
	}
}

func findJoin(op *report.Operator) *report.Operator {
	for op.Join == 0 {
		op = op.Inputs[0]
	}
	return op
}
